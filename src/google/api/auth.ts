import { InputError, messageOf } from "../../core/diagnostic.ts";

export interface Credentials {
  accessToken: string;
}

export type TokenSource = () => Promise<string>;

const SCOPES = ["https://www.googleapis.com/auth/cloud-platform", "https://www.googleapis.com/auth/userinfo.email"];

export function tokenSource({ accessToken }: Credentials): TokenSource {
  if (accessToken) return async () => accessToken;
  // Loaded on first use, because it costs 90 ms and most launches make no request.
  const load = async () => new (await import("google-auth-library")).GoogleAuth({ scopes: SCOPES });
  let auth: ReturnType<typeof load> | undefined;
  return async () => {
    auth ??= load();
    try {
      return (await (await auth).getAccessToken()) ?? "";
    } catch (cause) {
      throw new InputError("No Google credentials", `Run "gcloud auth application-default login". ${messageOf(cause)}`);
    }
  };
}
