BEGIN TRANSACTION;
CREATE TABLE revision (number INTEGER NOT NULL);
INSERT INTO "revision" VALUES(983284560894);
CREATE TABLE runs (
            folder BLOB PRIMARY KEY, marker TEXT NOT NULL, label TEXT NOT NULL,
            color TEXT NOT NULL, note TEXT NOT NULL, tags TEXT NOT NULL, archived INTEGER NOT NULL
        );
INSERT INTO "runs" VALUES(X'2F676F6E652D666F722D676F6F642F72756E','1798193701.4329915 events.out.events.summary.1700000000.0.host.1_MS','基线','#0072b2','Two
lines','["good", "v1"]',1);
CREATE TABLE views (
            folder BLOB NOT NULL, marker TEXT NOT NULL, name TEXT NOT NULL, address TEXT NOT NULL,
            PRIMARY KEY (folder, name)
        );
INSERT INTO "views" VALUES(X'2F676F6E652D666F722D676F6F64','1798193701.4329915 events.out.events.summary.1700000000.0.host.1_MS','Mine','/scalars?smooth=0.6');
COMMIT;
PRAGMA user_version = 1;
