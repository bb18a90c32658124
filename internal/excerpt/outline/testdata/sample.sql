-- it's a comment;
CREATE TABLE IF NOT EXISTS public."leases" (
    id    integer PRIMARY KEY,
    owner text DEFAULT 'it''s; \',
    CONSTRAINT one_owner UNIQUE (owner)
);

CREATE OR REPLACE FUNCTION renew(id integer) RETURNS void AS $body$
BEGIN
    UPDATE leases SET owner = E'\'';
END;
$body$ LANGUAGE plpgsql;

COPY leases (id, owner) FROM stdin;
1	it's (open
\.

create trigger stamp after update on leases
begin
    select case when 1 then 2 end;
end;

CREATE UNIQUE INDEX by_owner ON leases (owner);

ALTER TABLE leases
    ADD COLUMN ttl integer;

DELIMITER $$
CREATE PROCEDURE sweep()
BEGIN
    DELETE FROM leases;
END$$
DELIMITER ;
