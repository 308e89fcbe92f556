from ..entities import CUSTOMER
from ..mcp import resource
from ..store import complete_id, list_records, open_table, read_record, watch_record

table = open_table(CUSTOMER)


@resource(
    uri="customers://{id}",
    title="Customer",
    description="One customer, whole, as JSON",
    mime_type="application/json",
    list=lambda cursor: list_records(table, cursor),
    complete={"id": complete_id(table)},
    watch=lambda variables, changed: watch_record(table, variables["id"], changed),
    watch_list=table.watch_list,
)
def read(id: str) -> str:
    return read_record(table, id)
