"""Prints the OpenAPI description, from which the page's types are generated."""

import json

from mindinsight.server.app import openapi

if __name__ == "__main__":
    print(json.dumps(openapi(), indent=1))
