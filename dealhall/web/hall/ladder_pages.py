"""The ladders' pages."""

from starlette.responses import Response

from dealhall.web.hall.routing import Access, Routes, Visit

routes = Routes()


@routes.get("/", Access.ANYONE)
def home(visit: Visit) -> Response:
    return visit.page("layout")
