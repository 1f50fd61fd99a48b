"""Which protocol reaches a model. pydantic-ai and the SDKs are imported only for a model that needs them."""

from typing import TYPE_CHECKING

from queueloop.models.chat import Request
from queueloop.models.choice import DEFAULT_URLS, ModelChoice
from queueloop.models.completions import NEEDS_RESPONSES, Completions
from queueloop.models.features import NOTHING, Feature, Lacking

if TYPE_CHECKING:
    from queueloop.models.hosted import Hosted


class Routes:
    """A current GPT model at a custom address has two: Responses, and chat completions if that is missing."""

    def __init__(self, choice: ModelChoice, url: str | None, key: str | None) -> None:
        is_self_hosted = choice.provider in ("local", "ollama")
        has_own_api = choice.provider in ("anthropic", "google") or (choice.provider == "openai" and not url)
        self.direct = None if has_own_api else Completions(choice, url or DEFAULT_URLS["ollama"], key)
        self._hosted: Hosted | None = None
        if has_own_api or (not is_self_hosted and NEEDS_RESPONSES.match(choice.name)):
            from queueloop.models import hosted

            self._hosted = hosted.Hosted(choice, url, key)
        self.known_to_lack = self.direct.known_to_lack if self.direct else NOTHING
        self.breaks_special_tokens = self._hosted.breaks_special_tokens if self._hosted else is_self_hosted

    def route(self, lacking: Lacking) -> "Completions | Hosted":
        route = self.direct if Feature.RESPONSES in lacking else self._hosted or self.direct
        assert route
        return route

    def features(self, request: Request, lacking: Lacking) -> set[Feature]:
        """Those that the request is sent with, and could do without."""
        route = self.route(lacking)
        has_fallback = self.direct is not None and route is not self.direct
        return route.features(request, lacking) | ({Feature.RESPONSES} if has_fallback else set())

    async def close(self) -> None:
        for route in (self.direct, self._hosted):
            if route:
                await route.close()
