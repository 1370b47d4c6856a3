BEGIN TRANSACTION;
CREATE TABLE revision (number INTEGER NOT NULL);
INSERT INTO "revision" VALUES(249876182656);
CREATE TABLE runs (
            folder BLOB PRIMARY KEY, marker TEXT NOT NULL, label TEXT NOT NULL,
            color TEXT NOT NULL, note TEXT NOT NULL, tags TEXT NOT NULL, archived INTEGER NOT NULL
        );
CREATE TABLE settings (
            folder BLOB NOT NULL, marker TEXT NOT NULL, name TEXT NOT NULL, json TEXT NOT NULL,
            PRIMARY KEY (folder, name)
        );
INSERT INTO "settings" VALUES(X'2F676F6E652D666F722D676F6F64','1798193701.4329915 events.out.events.summary.1700000000.0.host.1_MS','watchpoints','[{"condition":"tensor_too_large","parameters":{"max_gt":5.0},"nodes":["fc"],"types":[],"is_lenient":false,"is_on":true}]');
CREATE TABLE views (
            folder BLOB NOT NULL, marker TEXT NOT NULL, name TEXT NOT NULL, address TEXT NOT NULL,
            PRIMARY KEY (folder, name)
        );
COMMIT;
PRAGMA user_version = 2;
