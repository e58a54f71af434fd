-- A task's records are its changes, folded in order, so that a long list is written once and not with every checkpoint.
-- A task with no row here has its records in tasks.records, where 0.1.0 kept them.
CREATE TABLE record_changes (
    task_id text COLLATE "C" NOT NULL REFERENCES tasks ON DELETE CASCADE,
    seq     bigint NOT NULL,
    -- Masked, as clients see it.
    shown   json NOT NULL,
    -- As later steps need it, where masking changed it. Sealed, and erased once the task can no longer resume.
    exact   bytea,
    PRIMARY KEY (task_id, seq)
);
