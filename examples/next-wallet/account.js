export const dakar = {
  provider: "wave",
  baseUrl: process.env.WAVE_BASE_URL, // Unset, it is Wave's.
  webhookSecret: process.env.WAVE_WEBHOOK_SECRET,
  apiKey: process.env.WAVE_API_KEY,
};
