BEGIN TRANSACTION;
CREATE TABLE revision (number INTEGER NOT NULL);
INSERT INTO "revision" VALUES(37388019497);
CREATE TABLE run_settings (
            folder BLOB NOT NULL, marker TEXT NOT NULL, name TEXT NOT NULL, json TEXT NOT NULL,
            PRIMARY KEY (folder, marker, name)
        );
INSERT INTO "run_settings" VALUES(X'2F676F6E652D666F722D676F6F642F72756E','1700000100.001 events.out.tfevents.1700000100.host','doctor dismissed','{"claims":{"f6f3de184549199a":"error"},"version":1}');
CREATE TABLE runs (
            folder BLOB NOT NULL, marker TEXT NOT NULL, label TEXT NOT NULL,
            color TEXT NOT NULL, note TEXT NOT NULL, tags TEXT NOT NULL, archived INTEGER NOT NULL,
            PRIMARY KEY (folder, marker)
        );
INSERT INTO "runs" VALUES(X'2F676F6E652D666F722D676F6F642F72756E','1700000000.001 events.out.tfevents.1700000000.host','基线','#0072b2','Two
lines','["good", "v1"]',1);
INSERT INTO "runs" VALUES(X'2F676F6E652D666F722D676F6F642F72756E','1700000100.001 events.out.tfevents.1700000100.host','','','second','[]',0);
INSERT INTO "runs" VALUES(X'2F676F6E652D666F722D676F6F642F6578706F7274','modified:1700000000000000000 model.onnx','','','exported','[]',0);
CREATE TABLE settings (
            folder BLOB NOT NULL, marker TEXT NOT NULL, name TEXT NOT NULL, json TEXT NOT NULL,
            PRIMARY KEY (folder, name)
        );
INSERT INTO "settings" VALUES(X'2F676F6E652D666F722D676F6F64','1700000000.001 events.out.tfevents.1700000000.host','watchpoints','[{"condition":"tensor_too_large","parameters":{"max_gt":5.0},"nodes":["fc"],"types":[],"is_lenient":false,"is_on":true}]');
CREATE TABLE views (
            folder BLOB NOT NULL, marker TEXT NOT NULL, name TEXT NOT NULL, address TEXT NOT NULL,
            PRIMARY KEY (folder, name)
        );
INSERT INTO "views" VALUES(X'2F676F6E652D666F722D676F6F64','1700000000.001 events.out.tfevents.1700000000.host','Mine','/scalars?smooth=0.6');
COMMIT;
PRAGMA user_version = 3;
