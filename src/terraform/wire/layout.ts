// Generated from plugin.proto by scripts/messages.mjs. Do not edit.
export const SERVICE = "tfplugin5.Provider";

export const METHODS = {
  GetSchema: ["Empty", "SchemaReply"],
  GetResourceIdentitySchemas: ["Empty", "IdentitySchemasReply"],
  PrepareProviderConfig: ["CheckProviderRequest", "CheckProviderReply"],
  Configure: ["ConfigureRequest", "DiagnosticsReply"],
  ValidateResourceTypeConfig: ["CheckRequest", "DiagnosticsReply"],
  ValidateDataSourceConfig: ["CheckRequest", "DiagnosticsReply"],
  UpgradeResourceState: ["UpgradeRequest", "UpgradeReply"],
  UpgradeResourceIdentity: ["UpgradeRequest", "UpgradeIdentityReply"],
  ReadResource: ["ReadRequest", "ReadReply"],
  PlanResourceChange: ["PlanRequest", "PlanReply"],
  ApplyResourceChange: ["ApplyRequest", "ApplyReply"],
  ImportResourceState: ["ImportRequest", "ImportReply"],
  MoveResourceState: ["MoveRequest", "MoveReply"],
  ReadDataSource: ["DataRequest", "DataReply"],
  Stop: ["Empty", "StopReply"],
} as const;

export const MESSAGES = {
  Empty: {},
  Value: {
    msgpack: [1, "bytes", "one"],
    json: [2, "bytes", "one"],
  },
  Stored: {
    json: [1, "bytes", "one"],
    flatmap: [2, "string", "map"],
  },
  Diagnostic: {
    severity: [1, "int32", "one"],
    summary: [2, "string", "one"],
    detail: [3, "string", "one"],
    path: [4, "Path", "one"],
  },
  Path: {
    steps: [1, "Step", "repeated"],
  },
  Step: {
    attribute: [1, "string", "one"],
    key: [2, "string", "one"],
    index: [3, "int64", "one"],
  },
  SchemaReply: {
    provider: [1, "Schema", "one"],
    resources: [2, "Schema", "map"],
    dataSources: [3, "Schema", "map"],
    diagnostics: [4, "Diagnostic", "repeated"],
    providerMeta: [5, "Schema", "one"],
    capabilities: [6, "Capabilities", "one"],
  },
  Capabilities: {
    planDestroy: [1, "bool", "one"],
    schemaOptional: [2, "bool", "one"],
    moveState: [3, "bool", "one"],
  },
  Schema: {
    version: [1, "int64", "one"],
    block: [2, "Block", "one"],
  },
  Block: {
    attributes: [2, "Attribute", "repeated"],
    blocks: [3, "NestedBlock", "repeated"],
    description: [4, "string", "one"],
  },
  Attribute: {
    name: [1, "string", "one"],
    type: [2, "bytes", "one"],
    description: [3, "string", "one"],
    required: [4, "bool", "one"],
    optional: [5, "bool", "one"],
    computed: [6, "bool", "one"],
    sensitive: [7, "bool", "one"],
    writeOnly: [10, "bool", "one"],
  },
  NestedBlock: {
    name: [1, "string", "one"],
    block: [2, "Block", "one"],
    nesting: [3, "int32", "one"],
    minItems: [4, "int64", "one"],
    maxItems: [5, "int64", "one"],
  },
  Identity: {
    data: [1, "Value", "one"],
  },
  IdentitySchemasReply: {
    schemas: [1, "IdentitySchema", "map"],
    diagnostics: [2, "Diagnostic", "repeated"],
  },
  IdentitySchema: {
    version: [1, "int64", "one"],
    attributes: [2, "IdentityAttribute", "repeated"],
  },
  IdentityAttribute: {
    name: [1, "string", "one"],
    type: [2, "bytes", "one"],
    requiredForImport: [3, "bool", "one"],
    optionalForImport: [4, "bool", "one"],
  },
  CheckProviderRequest: {
    config: [1, "Value", "one"],
  },
  CheckProviderReply: {
    diagnostics: [2, "Diagnostic", "repeated"],
  },
  ConfigureRequest: {
    cliVersion: [1, "string", "one"],
    config: [2, "Value", "one"],
  },
  CheckRequest: {
    typeName: [1, "string", "one"],
    config: [2, "Value", "one"],
    abilities: [3, "Abilities", "one"],
  },
  Abilities: {
    writeOnly: [2, "bool", "one"],
  },
  DiagnosticsReply: {
    diagnostics: [1, "Diagnostic", "repeated"],
  },
  UpgradeRequest: {
    typeName: [1, "string", "one"],
    version: [2, "int64", "one"],
    stored: [3, "Stored", "one"],
  },
  UpgradeReply: {
    state: [1, "Value", "one"],
    diagnostics: [2, "Diagnostic", "repeated"],
  },
  UpgradeIdentityReply: {
    identity: [1, "Identity", "one"],
    diagnostics: [2, "Diagnostic", "repeated"],
  },
  ReadRequest: {
    typeName: [1, "string", "one"],
    state: [2, "Value", "one"],
    private: [3, "bytes", "one"],
    providerMeta: [4, "Value", "one"],
    identity: [6, "Identity", "one"],
  },
  ReadReply: {
    state: [1, "Value", "one"],
    diagnostics: [2, "Diagnostic", "repeated"],
    private: [3, "bytes", "one"],
    identity: [5, "Identity", "one"],
  },
  PlanRequest: {
    typeName: [1, "string", "one"],
    prior: [2, "Value", "one"],
    proposed: [3, "Value", "one"],
    config: [4, "Value", "one"],
    private: [5, "bytes", "one"],
    identity: [8, "Identity", "one"],
  },
  PlanReply: {
    planned: [1, "Value", "one"],
    replace: [2, "Path", "repeated"],
    private: [3, "bytes", "one"],
    diagnostics: [4, "Diagnostic", "repeated"],
    legacyTypeSystem: [5, "bool", "one"],
    identity: [7, "Identity", "one"],
  },
  ApplyRequest: {
    typeName: [1, "string", "one"],
    prior: [2, "Value", "one"],
    planned: [3, "Value", "one"],
    config: [4, "Value", "one"],
    private: [5, "bytes", "one"],
    providerMeta: [6, "Value", "one"],
    identity: [7, "Identity", "one"],
  },
  ApplyReply: {
    state: [1, "Value", "one"],
    private: [2, "bytes", "one"],
    diagnostics: [3, "Diagnostic", "repeated"],
    legacyTypeSystem: [4, "bool", "one"],
    identity: [5, "Identity", "one"],
  },
  ImportRequest: {
    typeName: [1, "string", "one"],
    id: [2, "string", "one"],
    identity: [4, "Identity", "one"],
  },
  ImportReply: {
    objects: [1, "Imported", "repeated"],
    diagnostics: [2, "Diagnostic", "repeated"],
  },
  Imported: {
    typeName: [1, "string", "one"],
    state: [2, "Value", "one"],
    private: [3, "bytes", "one"],
    identity: [4, "Identity", "one"],
  },
  MoveRequest: {
    sourceProvider: [1, "string", "one"],
    sourceType: [2, "string", "one"],
    sourceVersion: [3, "int64", "one"],
    stored: [4, "Stored", "one"],
    targetType: [5, "string", "one"],
    private: [6, "bytes", "one"],
    sourceIdentity: [7, "Stored", "one"],
  },
  MoveReply: {
    state: [1, "Value", "one"],
    diagnostics: [2, "Diagnostic", "repeated"],
    private: [3, "bytes", "one"],
    identity: [4, "Identity", "one"],
  },
  DataRequest: {
    typeName: [1, "string", "one"],
    config: [2, "Value", "one"],
  },
  DataReply: {
    state: [1, "Value", "one"],
    diagnostics: [2, "Diagnostic", "repeated"],
  },
  StopReply: {
    error: [1, "string", "one"],
  },
  ListRequest: {
    typeName: [1, "string", "one"],
  },
  ListEvent: {
    state: [3, "Value", "one"],
  },
  GenerateConfigRequest: {
    typeName: [1, "string", "one"],
    state: [2, "Value", "one"],
  },
  GenerateConfigReply: {
    config: [1, "Value", "one"],
  },
} as const;
