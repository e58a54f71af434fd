-- Workflows, stored secrets, batches, schedules and open tasks. Every bytea column is sealed, as in 0001.

CREATE TABLE workflows (
    tenant     text COLLATE "C" NOT NULL REFERENCES tenants,
    name       text COLLATE "C" NOT NULL,
    version    integer NOT NULL,
    definition bytea NOT NULL,
    -- The same with any password in it masked.
    shown      json NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (tenant, name, version)
);

CREATE TABLE secrets (
    tenant     text COLLATE "C" NOT NULL REFERENCES tenants,
    name       text COLLATE "C" NOT NULL,
    secret     bytea NOT NULL,
    updated_at timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (tenant, name)
);

CREATE TABLE batches (
    id               text COLLATE "C" PRIMARY KEY,
    tenant           text COLLATE "C" NOT NULL REFERENCES tenants,
    status           text COLLATE "C" NOT NULL DEFAULT 'running' CHECK (status IN ('running', 'needs_human', 'ended')),
    workflow         text COLLATE "C" NOT NULL,
    workflow_version integer NOT NULL,
    row_count        integer NOT NULL,
    concurrency      integer NOT NULL,
    ignored_columns  text[] NOT NULL,
    -- Failed rows that were left so at the last retry, and no longer count towards stop_after_failures.
    old_failures     integer NOT NULL DEFAULT 0,
    idempotency_key  text,
    request_digest   bytea,
    webhook_url      bytea,
    -- The request with its own copy of the workflow. Erased once the batch can no longer be retried.
    plan             bytea,
    created_at       timestamptz NOT NULL DEFAULT now(),
    advanced_at      timestamptz NOT NULL DEFAULT now(),
    ended_at         timestamptz
);
CREATE INDEX batches_by_tenant ON batches (tenant, id);
CREATE INDEX batches_open ON batches (advanced_at) WHERE ended_at IS NULL;
CREATE INDEX batches_ended ON batches (ended_at) WHERE ended_at IS NOT NULL;
CREATE UNIQUE INDEX batches_once ON batches (tenant, idempotency_key) WHERE idempotency_key IS NOT NULL;

ALTER TABLE tasks
    ADD workflow         text COLLATE "C",
    ADD workflow_version integer,
    ADD batch            text COLLATE "C" REFERENCES batches,
    ADD schedule         text COLLATE "C",
    -- What it did, as steps.
    ADD steps            json,
    ADD pause_requested  boolean NOT NULL DEFAULT false;
CREATE INDEX tasks_by_workflow ON tasks (tenant, workflow, id) WHERE workflow IS NOT NULL;
CREATE INDEX tasks_by_schedule ON tasks (tenant, schedule, id) WHERE schedule IS NOT NULL;
CREATE INDEX tasks_by_batch ON tasks (batch, id) WHERE batch IS NOT NULL;
CREATE INDEX tasks_open_in_batch ON tasks (batch) WHERE batch IS NOT NULL AND ended_at IS NULL;
DROP INDEX tasks_queued;
CREATE INDEX tasks_queued ON tasks (tenant, (batch IS NOT NULL), created_at) WHERE status = 'queued';

-- A row gets its task only when there is room for it to run, and keeps how that ended.
CREATE TABLE batch_rows (
    batch   text COLLATE "C" NOT NULL REFERENCES batches ON DELETE CASCADE,
    number  integer NOT NULL,
    inputs  bytea NOT NULL,
    -- Erased with the batch's plan.
    secrets bytea,
    -- 'waiting', 'started', or the status with which it ended.
    status  text COLLATE "C" NOT NULL DEFAULT 'waiting',
    task_id text COLLATE "C" REFERENCES tasks ON DELETE SET NULL,
    code    text,
    sent    boolean NOT NULL DEFAULT false,
    -- Its stop's message and in_doubt.
    detail  json,
    PRIMARY KEY (batch, number)
);
CREATE INDEX batch_rows_by_status ON batch_rows (batch, status, number);
CREATE INDEX batch_rows_by_task ON batch_rows (task_id) WHERE task_id IS NOT NULL;

CREATE TABLE schedules (
    tenant     text COLLATE "C" NOT NULL REFERENCES tenants,
    name       text COLLATE "C" NOT NULL,
    workflow   text COLLATE "C" NOT NULL,
    request    bytea NOT NULL,
    next_at    timestamptz,
    last_error text,
    PRIMARY KEY (tenant, name)
);
CREATE INDEX schedules_due ON schedules (next_at) WHERE next_at IS NOT NULL;

ALTER TABLE deliveries
    ALTER task_id DROP NOT NULL,
    ADD batch  text COLLATE "C" REFERENCES batches ON DELETE CASCADE,
    ADD tenant text COLLATE "C";
UPDATE deliveries SET tenant = tasks.tenant FROM tasks WHERE tasks.id = task_id;
ALTER TABLE deliveries ALTER tenant SET NOT NULL;
CREATE INDEX deliveries_by_batch ON deliveries (batch, id) WHERE batch IS NOT NULL;

-- Whether one more task may run in that batch. Call it under the claim's lock.
CREATE FUNCTION batch_has_room(which text) RETURNS boolean LANGUAGE plpgsql AS $$
BEGIN
    RETURN which IS NULL OR (SELECT count(*) FROM tasks WHERE batch = which COLLATE "C" AND ended_at IS NULL AND status = 'running')
        < (SELECT concurrency FROM batches WHERE id = which COLLATE "C");
END $$;

-- An answered task that still has its browser is queued with its worker, and runs again only within its caps.
CREATE FUNCTION admit_task(which text, default_cap integer) RETURNS boolean LANGUAGE plpgsql AS $$
BEGIN
    PERFORM pg_advisory_xact_lock(hashtext('errand claim'), 0);
    UPDATE tasks SET status = 'running' FROM tenants
        WHERE tasks.id = which COLLATE "C" AND tenants.id = tenant AND status = 'queued' AND worker IS NOT NULL
            AND batch_has_room(batch)
            AND coalesce((SELECT count(*) FROM tasks others WHERE others.tenant = tenants.id AND others.status = 'running')
                < coalesce(max_running, default_cap), true);
    RETURN FOUND;
END $$;

-- As in 0001, but a single task goes before a batch's rows, and those keep to their batch's concurrency.
CREATE OR REPLACE FUNCTION claim_task(claimant text, lease interval, default_cap integer) RETURNS SETOF tasks
LANGUAGE plpgsql AS $$
DECLARE
    turn   record;
    chosen tasks.id%TYPE;
BEGIN
    PERFORM pg_advisory_xact_lock(hashtext('errand claim'), 0);
    FOR turn IN
        SELECT tenants.id FROM tenants,
            LATERAL (SELECT FROM tasks WHERE tenant = tenants.id AND status = 'queued'
                     ORDER BY batch IS NOT NULL, created_at LIMIT 1) waiting,
            LATERAL (SELECT count(*) FROM tasks WHERE tenant = tenants.id AND status = 'running') running
        WHERE coalesce(running.count < coalesce(max_running, default_cap), true)
        ORDER BY running.count, claimed_at
    LOOP
        SELECT id INTO chosen FROM tasks
            WHERE tenant = turn.id AND status = 'queued' AND worker IS NULL AND coalesce(deadline > now(), true)
                AND batch_has_room(batch)
            ORDER BY batch IS NOT NULL, created_at LIMIT 1 FOR NO KEY UPDATE SKIP LOCKED;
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
