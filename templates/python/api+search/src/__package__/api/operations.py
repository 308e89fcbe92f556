from .search import Description as Description
from .search import OperationArguments as OperationArguments
from .search import OperationName as OperationName
from .search import describe_operation as describe_operation
from .search import run_operation as run_operation
