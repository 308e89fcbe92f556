-- A small bicycle workshop. The server builds sample.db from this when that file is missing.
BEGIN;

CREATE TABLE customers (
  id INTEGER PRIMARY KEY,
  name TEXT NOT NULL,
  city TEXT
);
CREATE TABLE services (
  id INTEGER PRIMARY KEY,
  name TEXT NOT NULL UNIQUE,
  price_cents INTEGER NOT NULL
);
CREATE TABLE repairs (
  id INTEGER PRIMARY KEY,
  customer_id INTEGER NOT NULL REFERENCES customers (id),
  service_id INTEGER NOT NULL REFERENCES services (id),
  received_on TEXT NOT NULL,
  finished_on TEXT
);
CREATE INDEX repairs_by_customer ON repairs (customer_id);
CREATE VIEW open_repairs AS
  SELECT repairs.id, customers.name AS customer, services.name AS service, received_on
  FROM repairs
  JOIN customers ON customers.id = customer_id
  JOIN services ON services.id = service_id
  WHERE finished_on IS NULL;

INSERT INTO customers (name, city) VALUES
  ('Harbour Couriers', 'Lisbon'),
  ('Café Zürich', 'Porto'),
  ('Hilltop School', 'Lisbon'),
  ('River Tours', NULL);
INSERT INTO services (name, price_cents) VALUES
  ('Puncture', 1200),
  ('Brake pads', 2450),
  ('New chain', 3800),
  ('Full service', 8900);
INSERT INTO repairs (customer_id, service_id, received_on, finished_on) VALUES
  (1, 1, '2026-03-02', '2026-03-02'),
  (1, 3, '2026-03-09', '2026-03-11'),
  (2, 4, '2026-03-10', '2026-03-16'),
  (3, 2, '2026-04-01', '2026-04-02'),
  (1, 2, '2026-04-14', '2026-04-14'),
  (4, 4, '2026-04-20', NULL),
  (3, 1, '2026-04-21', NULL);

COMMIT;
