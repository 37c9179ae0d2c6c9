"""`POST /api/predict`: the Predict page's answers for programs. It is off until a token is set."""

import math
import os
import secrets
import time
from collections import deque
from collections.abc import Callable
from typing import Annotated

from pydantic import Field
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import JSONResponse

from ..base import HateLensError
from ..corpora.table import MAX_TEXT_LENGTH
from ..specs import AnswerSpec, Language
lazy from ..workspace import Workspace

TOKEN_VARIABLE = "HATELENS_API_TOKEN"
MAX_BYTES = 1024**2
MAX_TEXTS = 100
REQUESTS_A_MINUTE = 120


class Question(AnswerSpec):
    run: str
    texts: Annotated[list[Annotated[str, Field(max_length=MAX_TEXT_LENGTH)]], Field(min_length=1, max_length=MAX_TEXTS)]
    language: Language | None = None


class PredictionApi:
    def __init__(self, workspace: Callable[[], Workspace]) -> None:
        self._workspace, self._recent = workspace, deque[float](maxlen=REQUESTS_A_MINUTE)

    async def answer(self, request: Request) -> JSONResponse:
        if not (token := os.environ.get(TOKEN_VARIABLE)):
            return _refusal(404, f"The prediction API is off; set {TOKEN_VARIABLE} on the server to turn it on.")
        if not secrets.compare_digest(request.headers.get("authorization", "").encode(), f"Bearer {token}".encode()):
            return _refusal(401, "Send the token as `Authorization: Bearer TOKEN`.", {"WWW-Authenticate": "Bearer"})
        if (
            len(self._recent) == self._recent.maxlen
            and (wait := math.ceil(self._recent[0] + 60 - time.monotonic())) > 0
        ):
            return _refusal(429, f"The limit is {REQUESTS_A_MINUTE} requests a minute.", {"Retry-After": str(wait)})
        self._recent.append(time.monotonic())
        body = bytearray()
        async for chunk in request.stream():
            body += chunk
            if len(body) > MAX_BYTES:
                return _refusal(413, f"A request holds at most {MAX_BYTES // 1024**2} MB.")
        try:
            return await run_in_threadpool(self._predict, Question.from_json(bytes(body), "The request"))
        except HateLensError as error:
            return _refusal(400, str(error))

    def _predict(self, question: Question) -> JSONResponse:
        found = self._workspace().predict(question.run, question.texts, question.language, question)
        return JSONResponse({"predictions": found.astype(object).where(found.notna(), None).to_dict("records")})


def _refusal(status: int, message: str, headers: dict[str, str] | None = None) -> JSONResponse:
    return JSONResponse({"error": message.encode(errors="replace").decode()}, status, headers)
