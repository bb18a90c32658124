CREATE PROCEDURE [dbo].[Sweep] @age int AS
    SELECT 1 AS [it's (odd];
    DELETE FROM leases;
GO

CREATE OR REPLACE PACKAGE BODY leases AS
    FUNCTION ttl(id NUMBER) RETURN NUMBER IS
        n NUMBER;
    BEGIN
        IF id > 0 THEN n := 1; END IF;
        RETURN n;
    END ttl;

    PROCEDURE sweep;
END leases;
/
