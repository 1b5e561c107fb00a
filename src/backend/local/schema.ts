export const DATABASE_FILE = 'state.db';

export const SCHEMA = `
  CREATE TABLE ledger (
    position INTEGER PRIMARY KEY,
    crawl TEXT NOT NULL,
    shard INTEGER NOT NULL,
    id TEXT NOT NULL,
    state TEXT NOT NULL,
    value TEXT NOT NULL
  );
  CREATE UNIQUE INDEX ledger_by_key ON ledger (crawl, shard, id);
  CREATE INDEX ledger_in_order ON ledger (crawl, shard);
  CREATE INDEX ledger_pending ON ledger (crawl, shard) WHERE state = 'pending';

  -- Kept by triggers, so that counting takes no longer as a crawl grows.
  CREATE TABLE tallies (
    crawl TEXT NOT NULL,
    shard INTEGER NOT NULL,
    total INTEGER NOT NULL,
    pending INTEGER NOT NULL,
    PRIMARY KEY (crawl, shard)
  ) WITHOUT ROWID;
  CREATE TRIGGER tally_created AFTER INSERT ON ledger BEGIN
    INSERT INTO tallies VALUES (new.crawl, new.shard, 1, new.state = 'pending')
    ON CONFLICT DO UPDATE SET total = total + 1, pending = pending + excluded.pending;
  END;
  CREATE TRIGGER tally_updated AFTER UPDATE OF state ON ledger BEGIN
    UPDATE tallies SET pending = pending + (new.state = 'pending') - (old.state = 'pending')
    WHERE crawl = new.crawl AND shard = new.shard;
  END;
  CREATE TRIGGER tally_removed AFTER DELETE ON ledger BEGIN
    UPDATE tallies SET total = total - 1, pending = pending - (old.state = 'pending')
    WHERE crawl = old.crawl AND shard = old.shard;
    DELETE FROM tallies WHERE crawl = old.crawl AND shard = old.shard AND total = 0;
  END;

  -- A position is a receipt too, so none is ever used again.
  CREATE TABLE messages (
    position INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL UNIQUE,
    group_name TEXT NOT NULL,
    hidden_until INTEGER NOT NULL DEFAULT 0,
    body TEXT NOT NULL
  );
  CREATE INDEX messages_by_group ON messages (group_name);

  CREATE TABLE delayed_messages (
    id TEXT NOT NULL UNIQUE,
    group_name TEXT NOT NULL,
    due INTEGER NOT NULL,
    body TEXT NOT NULL
  );
  CREATE INDEX delayed_messages_by_time ON delayed_messages (due);

  CREATE TABLE records (
    folder TEXT NOT NULL,
    name TEXT NOT NULL,
    version TEXT NOT NULL,
    value TEXT NOT NULL,
    UNIQUE (folder, name)
  )`;
