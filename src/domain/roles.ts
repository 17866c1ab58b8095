export const ROLE_NAMES = ["viewer", "shop", "operator", "admin"] as const;
export type Role = (typeof ROLE_NAMES)[number];
