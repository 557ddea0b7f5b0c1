export const SERVICE = "tfplugin5.Provider";
export const pathOf = (method: string) => `/${SERVICE}/${method}`;
