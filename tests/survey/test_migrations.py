from io import StringIO

from django.core.management import call_command


def test_no_migration_is_missing(db):
    output = StringIO()
    call_command("makemigrations", dry_run=True, verbosity=3, stdout=output)
    assert "No changes detected" in output.getvalue(), output.getvalue()
