"""Writes the Arrow and Parquet files here, with the types that pandas gives its columns."""
import datetime as dt
import decimal

import pyarrow as pa
import pyarrow.feather
import pyarrow.parquet

start = dt.datetime(2025, 3, 14, 9, 30, tzinfo=dt.timezone.utc)
jobs = pa.table({
    "job": pa.array(["a", "b", "c"], pa.large_string()),
    "submit": pa.array([start + dt.timedelta(seconds=s) for s in (0, 1.5, 60)], pa.timestamp("ns", "Europe/Oslo")),
    "duration": pa.array([dt.timedelta(seconds=s) for s in (90, 0.25, 3600)], pa.duration("ns")),
    "queue": pa.array(["ads", None, "ads"]).dictionary_encode(),
    "replicas": [2.0, float("nan"), None],
    "priority": pa.array([-1, 0, 7], pa.int8()),
    "cpu": pa.array([0.1, 2, 4], pa.float32()),
    "memory": pa.array([3 << 30, 1 << 30, None], pa.uint32()),
    "estimate": [decimal.Decimal("120.50"), None, None],
    "preemptable": [True, False, None],
    "__index_level_0__": [4, 8, 9],
})
pa.feather.write_feather(jobs, "jobs.arrow", chunksize=2)
pa.parquet.write_table(jobs, "jobs.parquet", row_group_size=2)
