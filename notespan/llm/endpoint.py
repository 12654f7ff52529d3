"""Where requests go, and which credential goes with them."""

import asyncio
import os
import re
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any
from urllib.parse import parse_qs, quote, urlsplit

from notespan.errors import EndpointError, UsageError
from notespan.extras import require
from notespan.options import Options

if TYPE_CHECKING:
    from openai import AsyncOpenAI

_OPENAI = "https://api.openai.com/v1"
_AZURE_HOST = re.compile(r"\.(openai|services\.ai|cognitiveservices)\.azure\.(com|us|cn)$")
_LOOPBACK = re.compile(r"localhost|::1|127(\.\d+){3}")
_ENTRA_SCOPE = "https://ai.azure.com/.default"
_DATED_ENTRA_SCOPE = "https://cognitiveservices.azure.com/.default"
_CONNECT_SECONDS = 10


@dataclass(frozen=True)
class Endpoint:
    url: str
    host: str
    azure: bool
    api_version: str | None
    """Set for Azure's dated API, which has the deployment in the path."""

    @classmethod
    def of(cls, options: Options) -> "Endpoint":
        azure_endpoint = os.environ.get("AZURE_OPENAI_ENDPOINT")
        given = options.base_url or os.environ.get("OPENAI_BASE_URL") or azure_endpoint or _OPENAI
        if not _origin(given):
            raise UsageError("--base-url must be a URL without a password, such as http://localhost:8000/v1.")
        parts = urlsplit(given)
        host = parts.hostname or ""
        path = parts.path.rstrip("/").removesuffix("/chat/completions")
        version = options.api_version or parse_qs(parts.query).get("api-version", [""])[0]
        azure = bool(
            version or options.entra or _AZURE_HOST.search(host) or _origin(given) == _origin(azure_endpoint)
        )
        if azure:
            if not version and not path.endswith("/v1"):
                version = os.environ.get("OPENAI_API_VERSION", "")
            path = re.sub(r"(/openai(/v1|/deployments/[^/]+)?|/v1)$", "", path) + "/openai"
            path += "" if version else "/v1"
        return cls(f"{parts.scheme}://{parts.netloc}{path}", host, azure, version or None)

    @property
    def openai(self) -> bool:
        return f".{self.host}".endswith(".api.openai.com") and self.url.startswith("https:")

    @property
    def on_this_machine(self) -> bool:
        return bool(_LOOPBACK.fullmatch(self.host))

    @property
    def _owns_openai_variables(self) -> bool:
        """OPENAI_API_KEY and its kin are for OpenAI, or for the server that OPENAI_BASE_URL names."""
        paired = _origin(self.url) == _origin(os.environ.get("OPENAI_BASE_URL"))
        return self.openai or paired or self.on_this_machine

    @property
    def key_variables(self) -> list[str]:
        """The environment variables whose key may go to this endpoint. The first that is set does."""
        return [
            *(["AZURE_OPENAI_API_KEY"] if self.azure else []),
            *([] if self.openai else ["NOTESPAN_API_KEY"]),
            *(["OPENAI_API_KEY"] if self._owns_openai_variables else []),
        ]

    def credential(self, options: Options) -> str:
        """What the user should check when the endpoint turns us away."""
        if options.entra:
            return "that you have the role Cognitive Services OpenAI User"
        return next(filter(os.environ.get, self.key_variables), " or ".join(self.key_variables))

    def chat_url(self, model: str) -> str:
        deployment = f"/deployments/{quote(model, safe='')}" if self.api_version else ""
        return f"{self.url}{deployment}/chat/completions"

    def connect(self, options: Options) -> "AsyncOpenAI":
        """The SDK's client, with retries and the wait for a reply left to the caller."""
        import openai

        key = options.api_key or next(filter(None, map(os.environ.get, self.key_variables)), "")
        key = key.strip()
        if not (key.isascii() and key.isprintable()):
            raise UsageError("the API key has a line break or a character that no key has. Copy it again.")
        token = self._token_source(options, key)
        if not (key or token) and (self.openai or self.azure):
            other_way = ", or pass --entra" if self.azure else ""
            raise UsageError(f"{self.host} needs a key. Set {self.key_variables[0]}{other_way}.")
        settings: dict[str, Any] = {
            "base_url": self.url,
            "max_retries": 0,
            "timeout": openai.Timeout(None, connect=_CONNECT_SECONDS),
            "default_headers": dict.fromkeys(self._unwanted_headers(), openai.omit),
            # A redirect would take the note to a host that nobody named, and so would a proxy for loopback.
            "http_client": openai.DefaultAioHttpClient(
                follow_redirects=False,
                trust_env=not self.on_this_machine,
                limits=type(openai.DEFAULT_CONNECTION_LIMITS)(max_connections=0, keepalive_expiry=4),
            ),
        }
        if not self.api_version:
            return openai.AsyncOpenAI(api_key=token or key or "none", **settings)
        settings |= {"azure_ad_token_provider": token} if token else {"api_key": key}
        return openai.AsyncAzureOpenAI(api_version=self.api_version, **settings)

    def _unwanted_headers(self) -> list[str]:
        """The SDK describes this machine in every request, and sends OpenAI's headers to any host."""
        about = ("Lang", "Package-Version", "OS", "Arch", "Runtime", "Runtime-Version", "Async")
        names = [f"X-Stainless-{name}" for name in about]
        if not self._owns_openai_variables:
            custom = os.environ.get("OPENAI_CUSTOM_HEADERS", "").splitlines()
            names += [
                "OpenAI-Organization",
                "OpenAI-Project",
                *(it.partition(":")[0].strip() for it in custom),
            ]
        return names

    def _token_source(self, options: Options, key: str) -> Callable[[], Awaitable[str]] | None:
        if options.entra:
            return _entra(_DATED_ENTRA_SCOPE if self.api_version else _ENTRA_SCOPE)
        if self.azure and not key and (token := os.environ.get("AZURE_OPENAI_AD_TOKEN")):
            return lambda: asyncio.sleep(0, token)
        return None


def _origin(url: str | None) -> tuple[str, str, int | None] | None:
    try:
        parts = urlsplit(url or "")
        if parts.scheme in ("http", "https") and parts.hostname and not parts.username:
            return parts.scheme, parts.hostname, parts.port
    except ValueError:
        pass
    return None


def _entra(scope: str) -> Callable[[], Awaitable[str]]:
    require("azure", "--entra", "azure.identity")
    from azure.core.exceptions import AzureError
    from azure.identity import DefaultAzureCredential, get_bearer_token_provider

    provider = get_bearer_token_provider(DefaultAzureCredential(), scope)
    one_at_a_time = asyncio.Lock()

    async def token() -> str:
        try:
            async with one_at_a_time:
                return await asyncio.to_thread(provider)
        except AzureError:
            raise EndpointError(
                "Microsoft Entra gave no token. Run `az login`, or set up a managed identity."
            ) from None

    return token
