import { Refusal } from "../../core/http.ts";

export function refuse(status: number, code: string, message: string, type = "invalid_request_error"): Refusal {
  return new Refusal(status, { error: { type, code, message } });
}

export function badField(field: string): Refusal {
  return refuse(400, "parameter_invalid", `Missing or invalid parameter: ${field}.`);
}
