import psycopg
import pymysql
import pytest
import servers
from statements import SCHEMA


@pytest.fixture(scope="session")
def postgres():
    with servers.postgres() as settings:
        with psycopg.connect(**settings, autocommit=True) as connection:
            connection.execute(";".join(SCHEMA))
        yield settings


@pytest.fixture(scope="session")
def mariadb():
    with servers.mariadb() as settings:
        with pymysql.connect(**settings, autocommit=True) as connection:
            for statement in ["CREATE DATABASE shop", "USE shop", *SCHEMA]:
                connection.query(statement)
        yield settings | {"database": "shop"}
