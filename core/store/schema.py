"""The schema, as the steps that build it. A released step never changes; a later release appends one."""

APPLICATION_ID = 0x484C454E  # "HLEN"

MIGRATIONS: list[str] = [
    """
    CREATE TABLE corpora (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        name TEXT NOT NULL UNIQUE,
        kind TEXT NOT NULL CHECK (kind IN ('corpus', 'variants', 'translation')),
        parent_id INTEGER REFERENCES corpora ON DELETE CASCADE,
        language TEXT NOT NULL,
        synthetic INTEGER NOT NULL,
        origins TEXT NOT NULL,            -- JSON: the imports or the recipe that made it
        extra_columns TEXT NOT NULL,      -- JSON: the names of rows.extra, in order
        guideline TEXT NOT NULL DEFAULT '',
        revision INTEGER NOT NULL DEFAULT 0,  -- goes up with every change to its rows
        created_at REAL NOT NULL
    );

    CREATE TABLE rows (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        corpus_id INTEGER NOT NULL REFERENCES corpora ON DELETE CASCADE,
        split TEXT NOT NULL CHECK (split IN ('train', 'dev', 'test')),
        label TEXT,                       -- label, status and edited_text are derived from decisions
        status TEXT,
        folded TEXT NOT NULL,             -- the current text as it is searched
        language TEXT NOT NULL,
        source_id TEXT NOT NULL,
        original_label TEXT,
        family INTEGER,                   -- the row that this one descends from, if not itself
        votes TEXT,                       -- JSON: imported votes by annotator
        extra TEXT,                       -- JSON list
        edited_text TEXT,
        text TEXT NOT NULL
    );
    CREATE INDEX rows_by_corpus ON rows (corpus_id);

    CREATE TABLE counts (                 -- kept in step with rows, so that no page has to count them
        corpus_id INTEGER NOT NULL REFERENCES corpora ON DELETE CASCADE,
        split TEXT NOT NULL,
        label TEXT NOT NULL,              -- empty for unlabelled rows
        rows INTEGER NOT NULL,
        PRIMARY KEY (corpus_id, split, label)
    );

    CREATE TABLE set_aside (
        corpus_id INTEGER NOT NULL REFERENCES corpora ON DELETE CASCADE,
        file TEXT NOT NULL,
        line INTEGER NOT NULL,
        reason TEXT NOT NULL,
        content TEXT NOT NULL
    );

    CREATE TABLE variants (
        row_id INTEGER PRIMARY KEY REFERENCES rows ON DELETE CASCADE,
        parent_id INTEGER NOT NULL REFERENCES rows ON DELETE CASCADE,
        method TEXT NOT NULL,             -- its settings and seed are in the set's origins
        pivot_language TEXT,
        pivot_text TEXT,
        risk REAL,
        reasons TEXT                      -- JSON
    );
    CREATE INDEX variants_by_parent ON variants (parent_id);

    CREATE TABLE decisions (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        row_id INTEGER NOT NULL REFERENCES rows ON DELETE CASCADE,
        annotator TEXT NOT NULL,
        action TEXT NOT NULL CHECK (action IN ('keep', 'relabel', 'edit', 'discard', 'unsure', 'note', 'skip', 'undo')),
        label TEXT,
        text TEXT,                        -- of an edit or a note
        parent_label TEXT,                -- a variant's verdict holds while its parent has this label
        final INTEGER NOT NULL,           -- settles the row instead of casting a vote
        batch TEXT NOT NULL,              -- decisions made together, which undo together
        undoes INTEGER,
        queue_id INTEGER,
        created_at REAL NOT NULL
    );
    CREATE INDEX decisions_by_row ON decisions (row_id);
    CREATE INDEX decisions_by_batch ON decisions (batch);

    CREATE TABLE queues (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        name TEXT NOT NULL UNIQUE,
        kind TEXT NOT NULL,
        overlap INTEGER NOT NULL,
        created_at REAL NOT NULL
    );

    CREATE TABLE queue_items (
        queue_id INTEGER NOT NULL REFERENCES queues ON DELETE CASCADE,
        row_id INTEGER NOT NULL REFERENCES rows ON DELETE CASCADE,
        position INTEGER NOT NULL,
        why TEXT NOT NULL,
        open INTEGER NOT NULL DEFAULT 1,  -- fewer people than the overlap have decided
        PRIMARY KEY (row_id, queue_id)
    );
    CREATE INDEX queue_items_in_order ON queue_items (queue_id, open, position);

    CREATE TABLE queue_marks (            -- who has an item in hand, or is through with it
        queue_id INTEGER NOT NULL REFERENCES queues ON DELETE CASCADE,
        row_id INTEGER NOT NULL,
        annotator TEXT NOT NULL,
        state TEXT NOT NULL CHECK (state IN ('claimed', 'done', 'skipped')),
        expires_at REAL,
        PRIMARY KEY (queue_id, row_id, annotator)
    );
    CREATE INDEX queue_marks_by_annotator ON queue_marks (queue_id, annotator, state);

    CREATE TABLE maps (
        key TEXT PRIMARY KEY,             -- a digest of the rows drawn and their features
        arrays BLOB NOT NULL              -- safetensors: rows, reduced features, and UMAP once it is there
    );

    CREATE TABLE clusterings (
        key TEXT PRIMARY KEY,             -- a digest of the spec and the corpora's ids
        summary TEXT NOT NULL,
        names TEXT NOT NULL,
        arrays BLOB NOT NULL              -- safetensors: rows and their clusters
    );

    CREATE TABLE runs (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        name TEXT NOT NULL UNIQUE,
        spec TEXT NOT NULL,
        summary TEXT NOT NULL,            -- JSON: labels, scores, versions and notes
        model_folder TEXT NOT NULL,
        created_at REAL NOT NULL
    );

    CREATE TABLE run_corpora (
        run_id INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
        corpus_id INTEGER NOT NULL,
        last_decision INTEGER NOT NULL    -- the newest decision that the run saw
    );

    CREATE TABLE run_rows (               -- copies, so that a run outlives edits and deletions
        run_id INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
        row_id INTEGER NOT NULL,
        seed INTEGER NOT NULL,            -- -1: every seed
        role TEXT NOT NULL CHECK (role IN ('train', 'shot', 'test')),
        corpus TEXT NOT NULL,
        source_id TEXT NOT NULL,
        language TEXT NOT NULL,
        label TEXT NOT NULL,
        text TEXT NOT NULL,
        family INTEGER NOT NULL,
        PRIMARY KEY (run_id, row_id, seed)
    );

    CREATE TABLE predictions (
        run_id INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
        model TEXT NOT NULL,
        seed INTEGER NOT NULL,
        probabilities BLOB NOT NULL,      -- little-endian float32: test rows in order of id, by labels
        PRIMARY KEY (run_id, model, seed)
    );

    CREATE TABLE jobs (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        kind TEXT NOT NULL,
        title TEXT NOT NULL,
        spec TEXT NOT NULL,
        heavy INTEGER NOT NULL,           -- heavy jobs take turns
        status TEXT NOT NULL CHECK (status IN ('queued', 'running', 'done', 'failed', 'cancelled', 'interrupted')),
        step TEXT NOT NULL DEFAULT '',
        share REAL NOT NULL DEFAULT 0,
        seconds_left REAL,
        pid INTEGER,
        process_mark TEXT,                -- tells the worker from a later process with the same pid
        result TEXT,
        error TEXT,
        dismissed INTEGER NOT NULL DEFAULT 0,
        created_at REAL NOT NULL
    );
    """,
    """
    CREATE TABLE cells (
        key TEXT PRIMARY KEY,             -- a digest of a run's settings and the state of its corpora
        summary TEXT NOT NULL,            -- JSON: scores and notes
        answers TEXT NOT NULL             -- JSON: each seed's answer for each test row
    );

    CREATE TABLE grids (
        name TEXT PRIMARY KEY,
        spec TEXT NOT NULL,
        keys TEXT NOT NULL,               -- JSON: of its cells, in order
        created_at REAL NOT NULL
    );

    CREATE TABLE reproduced (
        name TEXT NOT NULL,               -- of a table or figure of the papers
        scale TEXT NOT NULL,
        line TEXT NOT NULL,
        ours TEXT NOT NULL,               -- by the paper's method, or by the default model
        figure TEXT NOT NULL,             -- JSON
        PRIMARY KEY (name, scale, line, ours)
    );

    UPDATE runs SET summary = json_set(summary, '$.evaluations', json((
        SELECT json_group_array(json_set(one.value, '$.languages', json((
            SELECT json_group_array(DISTINCT substr(language, 1, instr(language || '-', '-') - 1)) FROM run_rows
            WHERE run_id = runs.id AND role = 'test' AND corpus = json_extract(one.value, '$.corpus')
        )))) FROM json_each(runs.summary, '$.evaluations') one
    )));

    UPDATE runs SET summary = json_set(summary, '$.hate_share', (
        SELECT avg(label = 'hate') FROM run_rows WHERE run_id = runs.id AND role = 'train'
    ));
    """,
]
