"""`queueloop suppliers`: the profiles that the invoice jobs keep."""

import contextlib
import json
from collections.abc import Iterator
from dataclasses import asdict
from typing import TYPE_CHECKING

import click

from queueloop.cli.options import assignments_in, combine_options, connected
from queueloop.cli.text import command
from queueloop.core.formatting import counted, printable

if TYPE_CHECKING:
    from queueloop.builtin.invoices.supplier_list import Supplier, SupplierList

_SHARED_MEMORY = "invoices"  # of that job, of `receipts`, and of every job that extends them
_SETTINGS = ("category", "account", "tax_type", "terms", "currency", "date_order")

commands = click.Group()


def _keep_flag(context: click.Context, flag: click.Parameter, value: object) -> None:
    """A flag counts whether it stands before the subcommand or after it."""
    if value:
        context.meta[f"suppliers.{flag.name}"] = value


_flags = combine_options(
    click.option("--json", is_flag=True, expose_value=False, callback=_keep_flag, help="Print JSON."),
    click.option(
        "--memory",
        metavar="NAME",
        expose_value=False,
        callback=_keep_flag,
        help="For a job that sets its own `memory`.",
    ),
)


@commands.group(invoke_without_command=True)
@_flags
def suppliers() -> None:
    """List, edit and forget the invoice jobs' supplier profiles."""
    if click.get_current_context().invoked_subcommand:
        return
    from queueloop.cli.tables import show_table

    with _opened() as profiles:
        listed, others = profiles.all(), profiles.other_memories()
    if _wants_json():
        click.echo(json.dumps([asdict(supplier) for supplier in listed], indent=2))
        return
    if listed:
        header = ["supplier", *(setting.replace("_", " ") for setting in _SETTINGS)]
        show_table(header, ([supplier.name, *_settings(supplier).values()] for supplier in listed))
    else:
        click.echo("There are no supplier profiles yet.")
    for memory in others:
        click.echo(f"Another job keeps its own: {command('suppliers', '--memory', memory)}")


@suppliers.command()
@click.argument("name")
@_flags
def show(name: str) -> None:
    """Show all that is known of a supplier. NAME may be a part of its name."""
    with _opened() as profiles:
        _show(profiles.find(name))


@suppliers.command("set")
@click.argument("name")
@click.argument("values", nargs=-1, required=True, metavar="SETTING=VALUE...")
@click.option("--new", "is_new", is_flag=True, help="Add a supplier that no document has named yet.")
@_flags
def set_values(name: str, values: tuple[str, ...], is_new: bool) -> None:
    """Change a supplier's profile. An empty value clears a setting.

    The settings are category, account, tax_type, terms (in days), currency, date_order and name.
    """
    typed = assignments_in(values, "setting as SETTING=VALUE")
    with _opened() as profiles:
        _show(profiles.set(name, typed, is_new=is_new))
    if not _wants_json():
        click.echo("Its account and tax type apply from the next export, and the rest to its next documents.")


@suppliers.command()
@click.argument("name")
@_flags
def forget(name: str) -> None:
    """Remove a supplier's profile, with its known bank accounts. Results stay as they are."""
    with _opened() as profiles:
        supplier = profiles.forget(name)
    if _wants_json():
        _show(supplier)
    else:
        click.echo(f"Forgot {printable(supplier.name)}. Its next document is read as a new supplier's.")


@contextlib.contextmanager
def _opened() -> Iterator["SupplierList"]:
    from queueloop.builtin.invoices.supplier_list import SupplierList

    with connected() as session:
        yield SupplierList(session, click.get_current_context().meta.get("suppliers.memory", _SHARED_MEMORY))


def _wants_json() -> bool:
    return "suppliers.json" in click.get_current_context().meta


def _settings(supplier: "Supplier") -> dict[str, str]:
    values = asdict(supplier) | {"terms": None if supplier.terms is None else counted(supplier.terms, "day")}
    return {setting.replace("_", " "): values[setting] or "" for setting in _SETTINGS}


def _show(supplier: "Supplier") -> None:
    if _wants_json():
        click.echo(json.dumps(asdict(supplier), indent=2))
        return
    lines = {
        **{name: value or "not set" for name, value in _settings(supplier).items()},
        "bank accounts": ", ".join(supplier.bank_accounts),
        **{f"known by {kind}": ", ".join(values) for kind, values in supplier.known_by.items()},
        **{f"{field} stands under": ", ".join(labels) for field, labels in supplier.labels.items()},
    }
    click.secho(printable(f"{supplier.name} ({supplier.key})"), bold=True)
    for name, value in lines.items():
        if value:
            click.echo(f"  {printable(name.replace('_', ' '))}: {printable(value)}")
