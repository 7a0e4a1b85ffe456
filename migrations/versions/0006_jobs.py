"""Who asked for a job, its results as rows, and the scheduler's indexes."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    op.add_column("jobs", sa.Column("actor", sa.Text(), nullable=True))
    job_results = op.create_table(
        "job_results",
        sa.Column("serial", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("job", sa.Text(), nullable=False),
        sa.Column("result", sa.JSON(), nullable=False),
        sa.ForeignKeyConstraint(["job"], ["jobs.id"], name=op.f("fk_job_results_job"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("serial", name=op.f("pk_job_results")),
    )
    op.create_index("ix_job_results_by_job", "job_results", ["job"])
    jobs = sa.table("jobs", sa.column("serial"), sa.column("id"), sa.column("results", sa.JSON()))
    for job in op.get_bind().execute(sa.select(jobs).order_by(jobs.c.serial)).all():
        op.bulk_insert(job_results, [{"job": job.id, "result": result} for result in job.results])
    op.drop_column("jobs", "results")
    op.create_index("ix_sites_by_issue_due", "sites", ["issue_due_at"])
    op.create_index("ix_sites_by_retrain_due", "sites", ["retrain_due_at"])
