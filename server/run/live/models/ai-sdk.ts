// The entry of the `ai-sdk` bundle. Only the providers are used, so nothing retries, logs or sends telemetry.
export { createAmazonBedrock } from "@ai-sdk/amazon-bedrock";
export { createAnthropic } from "@ai-sdk/anthropic";
export { createOpenAICompatible } from "@ai-sdk/openai-compatible";
