"""Live skill, the digest of each site's newest forecast, and declared shifts of a source."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def _site(table: str) -> sa.Column[str]:
    return sa.Column("site", sa.Text, sa.ForeignKey("sites.id", ondelete="CASCADE", name=f"fk_{table}_site"))


def upgrade() -> None:
    op.add_column("declarations", sa.Column("variable", sa.Text))
    op.add_column("declarations", sa.Column("amount", sa.Double))
    op.create_table(
        "digests",
        _site("digests"),
        sa.Column("issue_time", sa.BigInteger, nullable=False),
        sa.Column("packed", sa.LargeBinary, nullable=False),
        sa.PrimaryKeyConstraint("site", name="pk_digests"),
    )
    op.create_table(
        "scores",
        _site("scores"),
        sa.Column("scored_at", sa.BigInteger, nullable=False),
        sa.Column("heat_threshold", sa.Double),
        sa.Column("threshold_at", sa.BigInteger, nullable=False),
        sa.Column("observed_heat", sa.JSON, nullable=False),
        sa.PrimaryKeyConstraint("site", name="pk_scores"),
    )
    op.create_table(
        "skill",
        _site("skill"),
        sa.Column("variable", sa.Text),
        sa.Column("days", sa.Integer, nullable=False),
        sa.Column("cases", sa.Integer, nullable=False),
        *(sa.Column(name, sa.Double, nullable=False) for name in ("rmse", "raw_rmse", "bias", "cover", "flag_rate")),
        sa.Column("worse_than_raw", sa.Boolean, nullable=False),
        sa.Column("by_day", sa.LargeBinary, nullable=False),
        sa.PrimaryKeyConstraint("site", "variable", name="pk_skill"),
    )
