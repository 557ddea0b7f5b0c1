import { SERVICE } from "./layout.ts";

export const pathOf = (method: string) => `/${SERVICE}/${method}`;
