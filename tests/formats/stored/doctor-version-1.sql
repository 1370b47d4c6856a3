BEGIN TRANSACTION;
CREATE TABLE revision (number INTEGER NOT NULL);
INSERT INTO "revision" VALUES(143469896210);
CREATE TABLE runs (
            folder BLOB PRIMARY KEY, marker TEXT NOT NULL, label TEXT NOT NULL,
            color TEXT NOT NULL, note TEXT NOT NULL, tags TEXT NOT NULL, archived INTEGER NOT NULL
        );
CREATE TABLE settings (
            folder BLOB NOT NULL, marker TEXT NOT NULL, name TEXT NOT NULL, json TEXT NOT NULL,
            PRIMARY KEY (folder, name)
        );
INSERT INTO "settings" VALUES(X'2F676F6E652D666F722D676F6F64','1700000001.0 events.out.tfevents.1700000000.host','doctor','{"off":["plateau"],"limits":{"loss-spike.excess":10.0},"tags":{"loss":"objective"},"golden":"","version":1}');
INSERT INTO "settings" VALUES(X'2F676F6E652D666F722D676F6F642F72756E','1700000001.0 events.out.tfevents.1700000000.host','doctor dismissed','{"claims":{"f6f3de184549199a":"error"},"version":1}');
CREATE TABLE views (
            folder BLOB NOT NULL, marker TEXT NOT NULL, name TEXT NOT NULL, address TEXT NOT NULL,
            PRIMARY KEY (folder, name)
        );
COMMIT;
PRAGMA user_version = 2;
