-- Documents are json rather than jsonb, which would reorder keys and refuse \u0000. SQL never looks inside them.
-- Every bytea column but api_keys.digest is sealed with the secret key, and is listed in src/store/sealing.rs.

-- One row for each secret key that may have sealed something. A process starts only if it can open them all.
CREATE TABLE key_proofs (
    id    text PRIMARY KEY,
    proof bytea NOT NULL
);

-- A null cap means the one in the service's settings.
CREATE TABLE tenants (
    id             text COLLATE "C" PRIMARY KEY,
    webhook_secret bytea NOT NULL,
    max_queued     integer,
    max_running    integer,
    rate_limit     integer,
    claimed_at     timestamptz NOT NULL DEFAULT '-infinity',
    created_at     timestamptz NOT NULL DEFAULT now()
);

CREATE TABLE api_keys (
    id         text COLLATE "C" PRIMARY KEY,
    tenant     text COLLATE "C" NOT NULL REFERENCES tenants,
    name       text NOT NULL,
    digest     bytea NOT NULL UNIQUE,
    hint       text NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now(),
    revoked_at timestamptz
);

-- The row is the queue entry, the lease and the checkpoint at once, so one statement can fence a write to all three.
CREATE TABLE tasks (
    id               text COLLATE "C" PRIMARY KEY,
    tenant           text COLLATE "C" NOT NULL REFERENCES tenants,
    status           text COLLATE "C" NOT NULL DEFAULT 'queued'
        CHECK (status IN ('queued', 'running', 'needs_human', 'succeeded', 'stopped', 'failed', 'cancelled')),
    created_at       timestamptz NOT NULL DEFAULT now(),
    queued_at        timestamptz NOT NULL DEFAULT now(),
    started_at       timestamptz,
    ended_at         timestamptz,
    -- When a place in the queue, a pause or the chance to resume runs out.
    deadline         timestamptz,

    -- Raised whenever the task changes hands. A worker's every write names the epoch that it claimed.
    epoch            bigint NOT NULL DEFAULT 0,
    -- Counts a holder's writes, so that one which the network delayed cannot undo a later one.
    revision         bigint NOT NULL DEFAULT 0,
    worker           text,
    lease_until      timestamptz,
    recoveries       integer NOT NULL DEFAULT 0,
    cancel_requested boolean NOT NULL DEFAULT false,
    journal_seq      bigint NOT NULL DEFAULT 0,
    -- Until when a reader should wait for the last screenshot, which is taken after the task has ended.
    picture_due      timestamptz,

    idempotency_key  text,
    request_digest   bytea,
    webhook_url      bytea,
    profile          text,
    -- What clients may see of the request.
    summary          json NOT NULL,
    shown_spec       json NOT NULL,
    limits           json NOT NULL,

    progress         json NOT NULL DEFAULT '{}',
    records          json,
    pause            json,
    pause_ids        text[] NOT NULL DEFAULT '{}',
    stop             json,
    output           json,

    -- Erased once the task can no longer resume.
    spec             bytea,
    checkpoint       bytea,
    answer           bytea,
    profile_base     bytea
) WITH (fillfactor = 80, autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 5000);

CREATE INDEX tasks_by_tenant ON tasks (tenant, id);
CREATE INDEX tasks_by_status ON tasks (tenant, status, id);
CREATE INDEX tasks_queued ON tasks (tenant, created_at) WHERE status = 'queued';
CREATE INDEX tasks_held ON tasks (worker) WHERE worker IS NOT NULL;
CREATE INDEX tasks_by_deadline ON tasks (deadline) WHERE deadline IS NOT NULL;
CREATE INDEX tasks_ended ON tasks (ended_at) WHERE ended_at IS NOT NULL;
CREATE UNIQUE INDEX tasks_once ON tasks (tenant, idempotency_key) WHERE idempotency_key IS NOT NULL;

CREATE TABLE journal (
    task_id text COLLATE "C" NOT NULL REFERENCES tasks ON DELETE CASCADE,
    seq     bigint NOT NULL,
    at      timestamptz NOT NULL,
    entry   json NOT NULL,
    PRIMARY KEY (task_id, seq)
);

-- Screenshots that the journal names, and under the id 'last' the one from the latest pause or ending.
CREATE TABLE pictures (
    task_id text COLLATE "C" NOT NULL REFERENCES tasks ON DELETE CASCADE,
    id      text COLLATE "C" NOT NULL,
    jpeg    bytea,
    screen  json,
    PRIMARY KEY (task_id, id)
);
ALTER TABLE pictures ALTER jpeg SET STORAGE EXTERNAL;

-- An upload has no task. A download goes when its task does.
CREATE TABLE files (
    id      text COLLATE "C" PRIMARY KEY,
    tenant  text COLLATE "C" NOT NULL REFERENCES tenants,
    task_id text COLLATE "C" REFERENCES tasks ON DELETE CASCADE,
    name    text NOT NULL,
    size    bigint NOT NULL,
    content bytea NOT NULL
);
ALTER TABLE files ALTER content SET STORAGE EXTERNAL;
CREATE INDEX files_by_tenant ON files (tenant, id);
CREATE INDEX files_by_task ON files (task_id) WHERE task_id IS NOT NULL;

CREATE TABLE profiles (
    tenant     text COLLATE "C" NOT NULL REFERENCES tenants,
    name       text COLLATE "C" NOT NULL,
    state      bytea NOT NULL,
    updated_at timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (tenant, name)
);

CREATE TABLE memories (
    tenant    text COLLATE "C" NOT NULL REFERENCES tenants,
    host      text NOT NULL,
    digest    text NOT NULL,
    control   json NOT NULL,
    learnt_at timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (tenant, host, digest)
);

-- The webhook outbox. due_at is null once a delivery has succeeded or been given up.
CREATE TABLE deliveries (
    id           text COLLATE "C" PRIMARY KEY,
    task_id      text COLLATE "C" NOT NULL REFERENCES tasks ON DELETE CASCADE,
    event        text NOT NULL,
    body         text NOT NULL,
    attempts     integer NOT NULL DEFAULT 0,
    due_at       timestamptz DEFAULT now(),
    delivered_at timestamptz,
    last_error   text
);
CREATE INDEX deliveries_due ON deliveries (due_at) WHERE due_at IS NOT NULL;
CREATE INDEX deliveries_by_task ON deliveries (task_id, id);

-- Calls from the API to the worker that holds a task's browser. They live for seconds, and stay out of the WAL.
CREATE UNLOGGED TABLE relays (
    id         text COLLATE "C" PRIMARY KEY,
    task_id    text COLLATE "C" NOT NULL,
    request    bytea,
    reply      bytea,
    expires_at timestamptz NOT NULL
);

CREATE TABLE workers (
    id        text PRIMARY KEY,
    slots     integer NOT NULL,
    has_model boolean NOT NULL,
    seen_at   timestamptz NOT NULL DEFAULT now()
);

-- Every change that somebody may be waiting for is announced here, so that no statement can forget to.
CREATE FUNCTION announce_task() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF NEW.status = 'queued' AND OLD.status IS DISTINCT FROM 'queued' THEN
        PERFORM pg_notify('errand', 'queue');
    END IF;
    IF TG_OP = 'UPDATE' THEN
        IF (NEW.status, NEW.epoch, NEW.cancel_requested, NEW.picture_due)
            IS DISTINCT FROM (OLD.status, OLD.epoch, OLD.cancel_requested, OLD.picture_due) THEN
            PERFORM pg_notify('errand', 'task:' || NEW.id);
        END IF;
        IF NEW.journal_seq <> OLD.journal_seq THEN
            PERFORM pg_notify('errand', 'journal:' || NEW.id);
        END IF;
    END IF;
    RETURN NULL;
END $$;

CREATE TRIGGER announce AFTER INSERT OR UPDATE OF status, epoch, cancel_requested, picture_due, journal_seq ON tasks
    FOR EACH ROW EXECUTE FUNCTION announce_task();

-- The two functions below take a lock and then count. Only inside a function does the count see what the lock's
-- last holder committed without a second round trip, during which a frozen client would hold up everybody.

CREATE FUNCTION queue_has_room(whose text, cap integer) RETURNS boolean LANGUAGE plpgsql AS $$
BEGIN
    PERFORM pg_advisory_xact_lock(hashtext('errand queue'), hashtext(whose));
    RETURN (SELECT count(*) FROM tasks WHERE tenant = whose COLLATE "C" AND status = 'queued') < cap;
END $$;

-- Takes the oldest task of the tenant that has the fewest running, and among those has waited longest for a turn.
CREATE FUNCTION claim_task(claimant text, lease interval, default_cap integer) RETURNS SETOF tasks
LANGUAGE plpgsql AS $$
DECLARE
    turn   record;
    chosen tasks.id%TYPE;
BEGIN
    PERFORM pg_advisory_xact_lock(hashtext('errand claim'), 0);
    FOR turn IN
        SELECT tenants.id FROM tenants,
            LATERAL (SELECT FROM tasks WHERE tenant = tenants.id AND status = 'queued'
                     ORDER BY created_at LIMIT 1) waiting,
            LATERAL (SELECT count(*) FROM tasks WHERE tenant = tenants.id AND status = 'running') running
        WHERE coalesce(running.count < coalesce(max_running, default_cap), true)
        ORDER BY running.count, claimed_at
    LOOP
        SELECT id INTO chosen FROM tasks WHERE tenant = turn.id AND status = 'queued' AND deadline > now()
            ORDER BY created_at LIMIT 1 FOR NO KEY UPDATE SKIP LOCKED;
        CONTINUE WHEN NOT FOUND;
        UPDATE tenants SET claimed_at = clock_timestamp() WHERE id = turn.id;
        RETURN QUERY UPDATE tasks SET
            status = 'running', epoch = epoch + 1, revision = 0, worker = claimant,
            lease_until = clock_timestamp() + lease, deadline = NULL, picture_due = NULL,
            started_at = coalesce(started_at, clock_timestamp()),
            profile_base = CASE WHEN checkpoint IS NOT NULL THEN profile_base
                ELSE (SELECT state FROM profiles WHERE tenant = tasks.tenant AND name = tasks.profile) END
            WHERE id = chosen RETURNING *;
        RETURN;
    END LOOP;
END $$;
