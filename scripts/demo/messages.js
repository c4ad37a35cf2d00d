// The engine's requests as JSON, and back. The SDK's generated classes can only do the first half.
const { createRequire } = require("node:module");
const proto = require("@pulumi/pulumi/proto/analyzer_pb");

const requireOfSdk = createRequire(require.resolve("@pulumi/pulumi"));
const { Struct } = requireOfSdk("google-protobuf/google/protobuf/struct_pb");

/** The fields that hold messages. */
const TYPES = {
  properties: Struct,
  options: proto.AnalyzerResourceOptions,
  customtimeouts: proto.AnalyzerResourceOptions.CustomTimeouts,
  provider: proto.AnalyzerProviderResource,
  resourcesList: proto.AnalyzerResource,
  propertydependenciesMap: proto.AnalyzerPropertyDependencies,
  policyconfigMap: proto.PolicyConfig,
};

const accessor = (verb, field) => verb + field[0].toUpperCase() + field.slice(1);
const isSet = (value) => (typeof value === "object" ? Object.keys(value).length > 0 : Boolean(value));

function toJson(message) {
  if (message instanceof Struct) return message.toJavaScript();
  const fields = Object.entries(message.toObject()).filter(([, plain]) => isSet(plain));
  return Object.fromEntries(
    fields.map(([field, plain]) => {
      const value = message[accessor("get", field)]();
      if (field.endsWith("Map"))
        return [field, Object.fromEntries([...value.entries()].map(([key, each]) => [key, toJson(each)]))];
      return [field, !TYPES[field] ? plain : Array.isArray(value) ? value.map(toJson) : toJson(value)];
    }),
  );
}

function fromJson(Type, json) {
  if (Type === Struct) return Struct.fromJavaScript(json);
  const message = new Type();
  for (const [field, value] of Object.entries(json)) {
    const convert = (each) => (TYPES[field] ? fromJson(TYPES[field], each) : each);
    if (field.endsWith("Map"))
      for (const [key, each] of Object.entries(value)) message[accessor("get", field)]().set(key, convert(each));
    else message[accessor("set", field)](Array.isArray(value) ? value.map(convert) : convert(value));
  }
  return message;
}

module.exports = { fromJson, grpc: requireOfSdk("@grpc/grpc-js"), toJson };
