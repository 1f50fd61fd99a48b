"""The Batch APIs of OpenAI, Anthropic and Gemini, which answer within a day at half the price."""
