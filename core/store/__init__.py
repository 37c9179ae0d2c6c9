"""The SQLite file: schema, transactions and the queries on it."""
