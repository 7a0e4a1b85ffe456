"""Keys, the audit trail, zones, hindcasts, live skill, job results as rows, and the marks of export and retention."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    _access()
    _zones_and_hindcasts()
    _skill()
    _jobs()
    _storage()


def _serial() -> sa.Column[int]:
    return sa.Column("serial", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), primary_key=True)


def _site() -> sa.Column[str]:
    return sa.Column("site", sa.Text, sa.ForeignKey("sites.id", ondelete="CASCADE"), primary_key=True)


def _required(name: str, kind: Any) -> sa.Column[Any]:
    return sa.Column(name, kind, nullable=False)


def _access() -> None:
    op.create_table(
        "audit",
        _serial(),
        _required("at", sa.BigInteger),
        _required("actor", sa.Text),
        _required("action", sa.Text),
        sa.Column("site", sa.Text),
        _required("details", sa.JSON),
    )
    op.create_table(
        "api_keys",
        sa.Column("name", sa.Text, primary_key=True),
        _required("role", sa.Text),
        sa.Column("digest", sa.Text, nullable=False, unique=True),
        _required("created_at", sa.BigInteger),
        sa.Column("revoked_at", sa.BigInteger),
    )


def _zones_and_hindcasts() -> None:
    # Never in batch mode: making `sites` anew on SQLite would cascade, and delete every site's rows.
    op.add_column("sites", sa.Column("is_zone", sa.Boolean, nullable=False, server_default=sa.false()))
    op.add_column("sites", sa.Column("issue_pause", sa.Integer))
    op.create_table(
        "zone_weights",
        _site(),
        sa.Column("valid_from", sa.BigInteger, primary_key=True),
        sa.Column("member", sa.Text, primary_key=True),
        _required("weight", sa.Double),
    )
    op.create_index("ix_zone_weights_by_member", "zone_weights", ["member"])
    op.create_table(
        "hindcasts",
        _site(),
        sa.Column("issue_time", sa.BigInteger, primary_key=True),
        _required("packed", sa.LargeBinary),
    )


def _skill() -> None:
    op.add_column("declarations", sa.Column("variable", sa.Text))
    op.add_column("declarations", sa.Column("amount", sa.Double))
    op.create_table("digests", _site(), _required("issue_time", sa.BigInteger), _required("packed", sa.LargeBinary))
    op.create_table(
        "scores",
        _site(),
        _required("scored_at", sa.BigInteger),
        sa.Column("heat_threshold", sa.Double),
        _required("threshold_at", sa.BigInteger),
        _required("observed_heat", sa.JSON),
    )
    op.create_table(
        "skill",
        _site(),
        sa.Column("variable", sa.Text, primary_key=True),
        _required("days", sa.Integer),
        _required("cases", sa.Integer),
        *(_required(name, sa.Double) for name in ("rmse", "raw_rmse", "bias", "cover", "flag_rate")),
        _required("worse_than_raw", sa.Boolean),
        _required("by_day", sa.LargeBinary),
    )


def _jobs() -> None:
    op.add_column("jobs", sa.Column("actor", sa.Text))
    job_results = op.create_table(
        "job_results",
        _serial(),
        sa.Column("job", sa.Text, sa.ForeignKey("jobs.id", ondelete="CASCADE"), nullable=False),
        _required("result", sa.JSON),
    )
    op.create_index("ix_job_results_by_job", "job_results", ["job"])
    jobs = sa.table("jobs", sa.column("serial"), sa.column("id"), sa.column("results", sa.JSON()))
    for job in op.get_bind().execute(sa.select(jobs).order_by(jobs.c.serial)).all():
        op.bulk_insert(job_results, [{"job": job.id, "result": result} for result in job.results])
    op.drop_column("jobs", "results")
    op.create_index("ix_sites_by_issue_due", "sites", ["issue_due_at"])
    op.create_index("ix_sites_by_retrain_due", "sites", ["retrain_due_at"])


def _storage() -> None:
    op.create_table("restored", _site(), _required("export", sa.Text))
    op.create_table(
        "retention_marks",
        _site(),
        _required("thinned_until", sa.BigInteger),
        _required("read_until", sa.BigInteger),
        _required("last_used", sa.JSON),
    )
