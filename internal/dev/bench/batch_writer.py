"""Loads a CSV file with boto3's batch_writer on eight threads: ENDPOINT TABLE FILE."""

import csv
import sys
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal

import boto3

THREADS = 8
endpoint, table_name, path = sys.argv[1:]


def load(rows):
    dynamodb = boto3.Session().resource("dynamodb", endpoint_url=endpoint, region_name="us-east-1")
    with dynamodb.Table(table_name).batch_writer() as writer:
        for row in rows:
            writer.put_item(row | {name: Decimal(row[name]) for name in ("price", "stock")})


with open(path, newline="") as file:
    all_rows = list(csv.DictReader(file))
with ThreadPoolExecutor(THREADS) as pool:
    list(pool.map(load, (all_rows[i::THREADS] for i in range(THREADS))))
