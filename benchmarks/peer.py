"""What someone would write in DuckDB instead. It verifies nothing and counts overlapping runs twice."""

from functools import cache
from pathlib import Path

import duckdb

from benchmarks.archives import archive


@cache
def structures() -> dict[str, str]:
    """Each frame type's structure, worked out beforehand, as a careful author would have it written down."""
    sql = "select json ->> 't' as tag, json_group_structure(json) from read_ndjson_objects(?) group by tag"
    found = duckdb.execute(sql, [_files(archive("extra"))]).fetchall()
    return {
        tag: structure.replace('"NULL"', '"VARCHAR"').replace("UBIGINT", "BIGINT")
        for tag, structure in found
        if tag not in ("stage", "commit")
    }


def ingest(root: Path, into: Path) -> None:
    """One pass over the files, then zstd Parquet for each frame type and month."""
    with duckdb.connect(
        config={"preserve_insertion_order": False, "temp_directory": str(into / "spill")}
    ) as db:
        db.execute(
            "create table frames as select parse_dirpath(filename) as run, json ->> 't' as tag, json"
            " from read_ndjson_objects(?, filename = true)",
            [_files(root)],
        )
        db.execute(
            "create table months as select run, left(json ->> 'finished', 7) as month"
            " from frames where tag = 'header' and (json ->> 'stage') = 'close'"
        )
        for tag, structure in structures().items():
            rows = f"select run, month, unnest(json_transform(json, '{structure}'))"
            db.execute(
                f"copy ({rows} from frames join months using (run) where tag = '{tag}')"
                f" to '{into / tag}' (format parquet, compression zstd, partition_by month)"
            )


def trend(root: Path) -> None:
    """The least that gives a weekly score from the raw files: the first line of each close."""
    columns = "{t: 'varchar', finished: 'timestamp', summary: 'struct(score struct(final double))'}"
    with duckdb.connect() as db:
        db.execute(
            "select date_trunc('week', finished) as week, avg(summary.score.final)"
            f" from read_ndjson(?, columns = {columns}) where t = 'header' group by week",
            [_files(root, "s9-*")],
        ).fetchall()


def _files(root: Path, name: str = "*") -> str:
    return f"{root.as_posix()}/*/judgments/*/{name}.sj"
