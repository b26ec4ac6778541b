"""Calls a real model. Nothing that it says, or that an error quotes, leaves this module."""

import asyncio
import os
import re
import warnings
from typing import Any

import httpx2
from genai_prices import calc_price
from pydantic_ai import ModelRequest, ModelResponse, SystemPromptPart, UserPromptPart
from pydantic_ai.direct import model_request
from pydantic_ai.exceptions import ModelHTTPError, UserError
from pydantic_ai.models import Model, infer_model
from pydantic_ai.settings import ModelSettings
from pydantic_ai.usage import RequestUsage

from sjanalytics.errors import SjError, UsageError
from sjanalytics.judging.judges import FORGOTTEN, Answer, Judge, Question, verdict_in

TIMEOUT_SECONDS = 120.0
RETRY_WAITS = (1.0, 4.0, 15.0)
LONGEST_WAIT_SECONDS = 60.0  # a server that asks for more is not tried again

_NOT_STARTED = {408, 409, 429, 500, 502, 503, 529}  # refused before any work that could be billed
_REPLY_SCHEMA = {
    "type": "object",
    "properties": {"reason": {"type": "string", "maxLength": 300}, "verdict": {"enum": ["pass", "fail"]}},
    "required": ["reason", "verdict"],
    "additionalProperties": False,
}
_REPLY_FORMAT = {"type": "json_schema", "json_schema": {"name": "verdict", "schema": _REPLY_SCHEMA}}
_MODEL_NAME = re.compile(r"[\w.:/\\@+-]{1,200}")


class _Forgotten(Exception):
    """The question may no longer be sent."""


class ModelClient:
    def __init__(self, judge: Judge) -> None:
        self._judge, self._timeout = judge, _timeout()
        self._model = _model(judge.model)
        self._sdk: Any = getattr(self._model, "client", None)
        if self._sdk is None or not hasattr(self._sdk, "max_retries"):
            raise UsageError(f"The client for {judge.model} retries in ways that a budget cannot follow.")
        if re.search("[^!-~]", str(getattr(self._sdk, "api_key", ""))):
            raise UsageError(f"The key for {judge.model} has a space or a line end in it. Set it again.")
        self._sdk.max_retries = 0  # it would repeat a call that timed out, which may be billed each time

    async def ask(self, question: Question) -> Answer:
        """A call that may have been worked on is never repeated, and without usage it costs its worst."""
        for wait in (*RETRY_WAITS, None):
            asked_wait = 0.0
            try:
                async with asyncio.timeout(self._timeout):
                    return self._answer(await self._request(question), question)
            except _Forgotten:
                return FORGOTTEN
            except SjError:
                raise  # the lake could not say what is forgotten, so nothing more may go out
            except TimeoutError:
                return Answer("error", question.worst_usd, error="timeout")
            except ModelHTTPError as error:
                status, asked_wait = error.status_code, error.retry_after or 0.0
                is_free = status in _NOT_STARTED or status < 500
                failure = Answer("error", 0.0 if is_free else question.worst_usd, error=f"http_{status}")
                if status not in _NOT_STARTED or asked_wait > LONGEST_WAIT_SECONDS:
                    return failure
            except Exception as error:  # a reply of the wrong shape fails in too many ways to list
                if not _is_caused_by(error, httpx2.ConnectError, httpx2.ConnectTimeout):
                    cause = "disconnected" if _is_caused_by(error, httpx2.TransportError) else "unreadable"
                    return Answer("error", question.worst_usd, error=cause)
                failure = Answer("error", 0.0, error="unreachable")
            if wait is not None:
                await asyncio.sleep(max(wait, asked_wait))
        return failure

    async def close(self) -> None:
        await self._sdk.close()

    async def _request(self, question: Question) -> ModelResponse:
        settings = ModelSettings(max_tokens=question.max_tokens, temperature=0)
        if self._judge.model.startswith("local/"):  # a small model keeps to a format only when made to
            try:
                shaped = settings | ModelSettings(extra_body={"response_format": _REPLY_FORMAT})
                return await self._send(question, shaped)
            except ModelHTTPError as error:
                if error.status_code not in (400, 422):  # which is how a server refuses a schema
                    raise
        return await self._send(question, settings)

    async def _send(self, question: Question, settings: ModelSettings) -> ModelResponse:
        if question.is_forgotten():
            raise _Forgotten
        message = ModelRequest([SystemPromptPart(question.instructions), UserPromptPart(question.data)])
        return await model_request(self._model, [message], model_settings=settings, instrument=False)

    def _answer(self, response: ModelResponse, question: Question) -> Answer:
        usage = response.usage
        verdict = verdict_in(response.text or "")
        return Answer(
            verdict or "error",
            self._cost(usage) if usage.input_tokens > 0 and usage.output_tokens > 0 else question.worst_usd,
            response.model_name if _MODEL_NAME.fullmatch(response.model_name or "") else None,
            None if verdict else "unreadable",
        )

    def _cost(self, usage: RequestUsage) -> float:
        if not self._judge.is_listed:
            price = self._judge.price
            return (usage.input_tokens * price.input + usage.output_tokens * price.output) / 1e6
        provider, _, name = self._judge.model.partition("/")
        return float(calc_price(usage, name, provider_id=provider).total_price)


def _timeout() -> float:
    text = os.environ.get("SJANALYTICS_JUDGE_TIMEOUT") or str(TIMEOUT_SECONDS)
    if not (re.fullmatch(r"\d+(\.\d+)?", text) and 0 < float(text) < 600):  # the client's own limit
        raise UsageError(f"SJANALYTICS_JUDGE_TIMEOUT is {text!r}. Give a number of seconds under 600.")
    return float(text)


def _model(judge: str) -> Model:
    provider, _, name = judge.partition("/")
    warnings.filterwarnings("ignore", module="pydantic")  # they can quote a reply
    if provider == "local":
        return _local_model(name)
    try:
        return infer_model(f"{'openai-chat' if provider == 'openai' else provider}:{name}")
    except (UserError, ValueError, ImportError) as error:
        raise UsageError(f"Cannot use the judge {judge}: {str(error).splitlines()[0]}") from None


def _local_model(name: str) -> Model:
    """It takes no address, key, account or proxy from the settings of a cloud provider."""
    from pydantic_ai.models.openai import OpenAIChatModel
    from pydantic_ai.profiles.openai import OpenAIModelProfile
    from pydantic_ai.providers.openai import OpenAIProvider

    address = os.environ.get("SJANALYTICS_LOCAL_URL", "").strip()
    if not re.fullmatch(r"https?://([\w.-]+|\[[\da-fA-F:]+\])(:\d{1,5})?(/\S*)?", address):
        raise UsageError(
            "A local/ judge needs its server's address: set SJANALYTICS_LOCAL_URL=http://localhost:8080/v1"
        )
    key = os.environ.get("SJANALYTICS_LOCAL_KEY") or "none"
    direct = httpx2.AsyncClient(trust_env=False, timeout=None)
    provider = OpenAIProvider(address, key, http_client=direct)
    provider.client.organization = provider.client.project = None
    # Every server knows `max_tokens`, and one that ignored the newer name would have no limit.
    profile = OpenAIModelProfile(openai_chat_supports_max_completion_tokens=False)
    return OpenAIChatModel(name, provider=provider, profile=profile)


def _is_caused_by(error: BaseException | None, *kinds: type[Exception]) -> bool:
    while error and not isinstance(error, kinds):
        error = error.__cause__
    return error is not None
