"""The API's description."""

import msgspec
from starlette.responses import Response

from unrot.server import wire
from unrot.server.bodies import LARGEST_PUSH
from unrot.server.call import Call, json_response
from unrot.server.status import State
from unrot.version import VERSION


def _json(description: str, schema: object) -> dict[str, object]:
    return {"description": description, "content": {"application/json": {"schema": schema}}}


def _object(**fields: object) -> dict[str, object]:
    return {"type": "object", "required": list(fields), "properties": fields}


def describe(call: Call) -> Response:
    (run, fixes, link), components = msgspec.json.schema_components(
        [wire.Run, wire.Fixes, wire.Link], ref_template="#/components/schemas/{name}"
    )
    error = _object(error={"type": "string"})
    count = {"type": "integer"}
    refusals = {"401": _json("No valid token.", error), "404": _json("No such project for this token.", error)}
    stored = _json("It has been stored.", _object(stored={"const": True}))
    bad_bodies = {
        "400": _json("Not JSON.", error),
        "413": _json(f"Past {LARGEST_PUSH >> 20} MB, unpacked.", error),
        "422": _json("A field is wrong. The error names it, and nothing is stored.", error),
    }
    name = [{"name": "name", "in": "path", "required": True, "schema": {"type": "string", "minLength": 1}}]

    def post(summary: str, schema: object, **answers: object) -> dict[str, object]:
        body = _json("May be sent with Content-Encoding: gzip.", schema) | {"required": True}
        responses = {"200": stored, **answers, **refusals, **bad_bodies}
        return {"parameters": name, "post": {"summary": summary, "requestBody": body, "responses": responses}}

    def get(summary: str, schema: object) -> dict[str, object]:
        return {"get": {"summary": summary, "responses": {"200": _json(summary, schema), **refusals}}}

    state = {"state": {"enum": list(State)}, "cause": {"type": ["string", "null"]}}
    trend = {"type": "array", "items": count}
    project = _object(name={"type": "string"}, **state, broken=count, pending=count, dead_pages=count, trend=trend)
    report = _object(schema={"const": 1}, **state, summary={"type": "object"}, links={"type": "array", "items": link})
    paths = {
        "/api/projects": get(
            "The projects that the caller may see, worst first.", _object(projects={"type": "array", "items": project})
        ),
        "/api/projects/{name}/report": {"parameters": name}
        | get("The main line's latest findings, and the fields of `unrot report --format json`.", report),
        "/api/projects/{name}/runs": post("Record a run.", run, **{"201": stored}),
        "/api/projects/{name}/fixes": post("Offer a patch, and name its pull request.", fixes),
    }
    return json_response(
        {
            "openapi": "3.1.0",
            "info": {"title": "unrot", "version": VERSION},
            "security": [{"token": []}],
            "paths": paths,
            "components": {"schemas": components, "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}}},
        }
    )
