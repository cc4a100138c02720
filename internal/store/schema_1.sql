-- Times are Unix milliseconds. Vectors are little-endian float32s. Rows that
-- users delete by number use AUTOINCREMENT, so that a number is never reused.

CREATE TABLE lines (
	id   INTEGER PRIMARY KEY AUTOINCREMENT,
	time INTEGER NOT NULL,
	text TEXT NOT NULL
);

CREATE TABLE entries (
	id       INTEGER PRIMARY KEY AUTOINCREMENT,
	time     INTEGER NOT NULL,
	host     TEXT NOT NULL,
	dir      TEXT NOT NULL,
	request  TEXT NOT NULL,
	command  TEXT NOT NULL,
	source   TEXT NOT NULL,
	level    TEXT NOT NULL,
	decision TEXT NOT NULL,
	status   INTEGER
);

CREATE VIRTUAL TABLE entry_words USING fts5 (
	request, command, dir,
	content = entries, content_rowid = id, tokenize = 'porter unicode61'
);
INSERT INTO entry_words (entry_words, rank) VALUES ('secure-delete', 1);

CREATE TRIGGER entry_added AFTER INSERT ON entries BEGIN
	INSERT INTO entry_words (rowid, request, command, dir) VALUES (new.id, new.request, new.command, new.dir);
END;

CREATE TRIGGER entry_deleted AFTER DELETE ON entries BEGIN
	INSERT INTO entry_words (entry_words, rowid, request, command, dir) VALUES ('delete', old.id, old.request, old.command, old.dir);
END;

CREATE TABLE entry_vectors (
	entry  INTEGER PRIMARY KEY REFERENCES entries ON DELETE CASCADE,
	model  TEXT NOT NULL,
	vector BLOB NOT NULL
);

CREATE TABLE conversations (
	id      TEXT PRIMARY KEY,
	title   TEXT NOT NULL,
	agent   TEXT NOT NULL,
	model   TEXT NOT NULL,
	created INTEGER NOT NULL,
	updated INTEGER NOT NULL
) WITHOUT ROWID;

CREATE TABLE messages (
	id           INTEGER PRIMARY KEY,
	conversation TEXT NOT NULL REFERENCES conversations ON DELETE CASCADE,
	body         TEXT NOT NULL
);
CREATE INDEX messages_by_conversation ON messages (conversation);

CREATE TABLE flags (
	name TEXT PRIMARY KEY
) WITHOUT ROWID;

CREATE TABLE cached (
	id          INTEGER PRIMARY KEY AUTOINCREMENT,
	request     TEXT NOT NULL,
	host        TEXT NOT NULL,
	os          TEXT NOT NULL,
	shell       TEXT NOT NULL,
	dir         TEXT NOT NULL,
	anchors     TEXT NOT NULL,
	command     TEXT NOT NULL,
	explanation TEXT NOT NULL,
	created     INTEGER NOT NULL,
	used        INTEGER NOT NULL,
	reuses      INTEGER NOT NULL DEFAULT 0,
	UNIQUE (request, host, os, shell, dir)
);
CREATE INDEX cached_by_anchors ON cached (anchors, used);

CREATE TABLE cached_vectors (
	cached INTEGER PRIMARY KEY REFERENCES cached ON DELETE CASCADE,
	model  TEXT NOT NULL,
	vector BLOB NOT NULL
);
