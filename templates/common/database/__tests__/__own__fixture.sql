-- The scratch database that each test starts from.
CREATE TABLE teams (id INTEGER PRIMARY KEY, name TEXT NOT NULL);
CREATE TABLE "team members" (
  id INTEGER PRIMARY KEY,
  team_id INTEGER NOT NULL REFERENCES teams (id),
  nickname TEXT
);
CREATE INDEX members_by_team ON "team members" (team_id);

INSERT INTO teams VALUES (1, 'Red'), (2, 'Blue');
INSERT INTO "team members" VALUES (1, 1, 'Ace'), (2, 1, NULL);
