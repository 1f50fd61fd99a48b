"""The JSON API: all that the pages show and do."""

from fastapi import APIRouter, Depends
from fastapi.security import HTTPBearer

from queueloop.dashboard.routes import batches, changes, items
from queueloop.dashboard.routes.schemas import JsonResponse, Problem

# This only documents the token in OpenAPI. SecurityMiddleware checks it.
NEEDS_TOKEN = Depends(HTTPBearer(auto_error=False, description="QUEUELOOP_TOKEN or QUEUELOOP_READ_TOKEN"))

router = APIRouter(
    prefix="/api",
    dependencies=[NEEDS_TOKEN],
    default_response_class=JsonResponse,
    responses={
        "4XX": {"model": Problem, "description": "The request is refused."},
        502: {"model": Problem, "description": "The blob store cannot be used, or Redis cannot store more."},
        503: {"model": Problem, "description": "Redis is away."},
    },
)
router.include_router(batches.router, tags=["batches"])
router.include_router(items.router, tags=["items"])
router.include_router(changes.router, tags=["changes"])
