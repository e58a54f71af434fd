-- Files in parts, storage quotas, and keys with scopes.

-- Bytes that are kept in parts, in blob_parts or in the bucket. Each blob has a key of its own, so that changing the
-- secret key rewrites only this row, and erasing it leaves the parts unreadable at once.
CREATE TABLE blobs (
    id        text COLLATE "C" PRIMARY KEY,
    key       bytea,
    in_bucket boolean NOT NULL,
    parts     integer NOT NULL DEFAULT 0,
    -- Null while a file or a picture has it.
    erase_at  timestamptz
);
CREATE INDEX blobs_unowned ON blobs (erase_at) WHERE erase_at IS NOT NULL;

CREATE TABLE blob_parts (
    blob    text COLLATE "C" NOT NULL REFERENCES blobs ON DELETE CASCADE,
    number  integer NOT NULL,
    content bytea NOT NULL,
    PRIMARY KEY (blob, number)
);
ALTER TABLE blob_parts ALTER content SET STORAGE EXTERNAL;

-- Each has its bytes either in its own row or in a blob.
ALTER TABLE files ALTER content DROP NOT NULL, ADD blob text COLLATE "C";
ALTER TABLE pictures ADD blob text COLLATE "C", ADD tenant text COLLATE "C", ADD size bigint;

-- Apart from tenants, whose rows every claim writes.
CREATE TABLE storage_used (
    tenant text COLLATE "C" PRIMARY KEY,
    bytes  bigint NOT NULL
);
INSERT INTO storage_used SELECT tenant, sum(size) FROM files GROUP BY tenant;

-- Files and pictures mostly go with their task, so no statement could be trusted to do this.
CREATE FUNCTION account_for_bytes() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF NEW.blob IS DISTINCT FROM OLD.blob THEN
        UPDATE blobs SET erase_at = NULL WHERE id = NEW.blob;
        DELETE FROM blobs WHERE id = OLD.blob AND NOT in_bucket;
        UPDATE blobs SET erase_at = now(), key = NULL WHERE id = OLD.blob;
    END IF;
    IF coalesce(NEW.tenant, OLD.tenant) IS NOT NULL THEN
        INSERT INTO storage_used VALUES (coalesce(NEW.tenant, OLD.tenant), coalesce(NEW.size, 0) - coalesce(OLD.size, 0))
            ON CONFLICT (tenant) DO UPDATE SET bytes = storage_used.bytes + excluded.bytes;
    END IF;
    RETURN NULL;
END $$;

CREATE TRIGGER account AFTER INSERT OR DELETE OR UPDATE OF blob, size ON files
    FOR EACH ROW EXECUTE FUNCTION account_for_bytes();
CREATE TRIGGER account AFTER INSERT OR DELETE OR UPDATE OF blob, size ON pictures
    FOR EACH ROW EXECUTE FUNCTION account_for_bytes();

ALTER TABLE tenants ADD max_storage_mib integer;

-- How many more bytes a tenant may store, or null if it has no quota.
CREATE FUNCTION storage_left(whose text, default_mib integer) RETURNS bigint LANGUAGE sql STABLE AS $$
    SELECT (coalesce(max_storage_mib, default_mib)::bigint << 20) - coalesce(bytes, 0)
    FROM tenants LEFT JOIN storage_used ON tenant = id WHERE id = whose COLLATE "C"
$$;

ALTER TABLE api_keys
    ADD scopes     json NOT NULL DEFAULT '["read", "run", "answer", "manage"]',
    ADD expires_at timestamptz;
