/** The cluster's own settings: all but its name, its pools and its versions. */
export const settingFields = {};
