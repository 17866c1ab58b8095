export const nairobi = {
  provider: "mpesa",
  baseUrl: process.env.MPESA_BASE_URL, // Unset, it is Safaricom's.
  shortCode: process.env.MPESA_SHORT_CODE,
  urlSecret: process.env.MPESA_URL_SECRET,
  passkey: process.env.MPESA_PASSKEY,
  consumerKey: process.env.MPESA_CONSUMER_KEY,
  consumerSecret: process.env.MPESA_CONSUMER_SECRET,
};
