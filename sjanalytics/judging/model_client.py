"""Calls a real model. Nothing that it says, or that an error quotes, leaves this module."""

import asyncio
import os
import re
import warnings
from typing import Any

import httpx2
from pydantic_ai import ModelRequest, ModelResponse, SystemPromptPart, UserPromptPart
from pydantic_ai.direct import model_request
from pydantic_ai.exceptions import ModelHTTPError, UserError
from pydantic_ai.models import Model, infer_model
from pydantic_ai.settings import ModelSettings

from sjanalytics.errors import UsageError
from sjanalytics.judging.judges import Answer, Judge, Question, verdict_in

TIMEOUT_SECONDS = 120.0
RETRY_WAITS = (1.0, 4.0, 15.0)

_NOT_STARTED = {408, 409, 429, 500, 502, 503, 529}  # refused before any work that could be billed
_MODEL_NAME = re.compile(r"[\w.:/@+-]{1,200}")


class ModelClient:
    def __init__(self, judge: Judge) -> None:
        self._price = judge.price
        self._model = _model(judge.model)
        self._sdk: Any = getattr(self._model, "client", None)
        if not hasattr(self._sdk, "max_retries"):
            raise UsageError(f"The client for {judge.model} retries in ways that a budget cannot follow.")
        self._sdk.max_retries = 0  # it would repeat a call that timed out, which may be billed each time

    async def ask(self, question: Question) -> Answer:
        """A call that may have been worked on is never repeated, and costs its worst if its usage is unknown."""
        for wait in (*RETRY_WAITS, None):
            try:
                async with asyncio.timeout(TIMEOUT_SECONDS):
                    return self._answer(await self._request(question), question)
            except TimeoutError:
                return Answer("error", question.worst_usd, error="timeout")
            except ModelHTTPError as error:
                status = error.status_code
                is_free = status in _NOT_STARTED or status < 500
                failure = Answer("error", 0.0 if is_free else question.worst_usd, error=f"http_{status}")
                if status not in _NOT_STARTED:
                    return failure
            except Exception as error:  # a reply of the wrong shape fails in too many ways to list
                if not _never_connected(error):
                    return Answer("error", question.worst_usd, error="unreadable")
                failure = Answer("error", 0.0, error="unreachable")
            await asyncio.sleep(wait or 0)
        return failure

    async def close(self) -> None:
        await self._sdk.close()

    async def _request(self, question: Question) -> ModelResponse:
        message = ModelRequest([SystemPromptPart(question.instructions), UserPromptPart(question.data)])
        settings = ModelSettings(max_tokens=question.max_tokens, temperature=0)
        return await model_request(self._model, [message], model_settings=settings, instrument=False)

    def _answer(self, response: ModelResponse, question: Question) -> Answer:
        usage = response.usage
        cost = (usage.input_tokens * self._price.input + usage.output_tokens * self._price.output) / 1e6
        verdict = verdict_in(response.text or "")
        return Answer(
            verdict or "error",
            cost if usage.input_tokens > 0 and usage.output_tokens > 0 else question.worst_usd,
            response.model_name if _MODEL_NAME.fullmatch(response.model_name or "") else None,
            None if verdict else "unreadable",
        )


def _model(judge: str) -> Model:
    provider, _, name = judge.partition("/")
    warnings.filterwarnings("ignore", module="pydantic")  # they can quote a reply
    if provider == "local":
        return _local_model(name)
    try:
        return infer_model(f"{'openai-chat' if provider == 'openai' else provider}:{name}")
    except UserError as error:
        raise UsageError(f"Cannot use the judge {judge}: {str(error).splitlines()[0]}") from None


def _local_model(name: str) -> Model:
    """It takes no address, key or proxy from the settings of a cloud provider."""
    from pydantic_ai.models.openai import OpenAIChatModel
    from pydantic_ai.providers.openai import OpenAIProvider

    if not (address := os.environ.get("SJANALYTICS_LOCAL_URL", "")).startswith(("http://", "https://")):
        raise UsageError(
            "A local/ judge needs its server's address: set SJANALYTICS_LOCAL_URL=http://localhost:8080/v1"
        )
    key = os.environ.get("SJANALYTICS_LOCAL_KEY") or "none"
    direct = httpx2.AsyncClient(trust_env=False, timeout=None)
    return OpenAIChatModel(name, provider=OpenAIProvider(address, key, http_client=direct))


def _never_connected(error: BaseException | None) -> bool:
    while error and not isinstance(error, httpx2.ConnectError | httpx2.ConnectTimeout):
        error = error.__cause__
    return error is not None
