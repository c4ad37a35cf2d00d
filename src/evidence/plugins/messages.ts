// The provider protocol's requests, as the engine builds them, and its replies as plain data.
import * as protocol from "@pulumi/pulumi/proto/provider_pb";
import { Struct, type JavaScriptValue } from "google-protobuf/google/protobuf/struct_pb";
import * as path from "node:path";
import { withSecrets, type ProviderConfig } from "../../model/plugin-values";
import type { DiffQuestion, ProviderDiff } from "../../model/provider-diff";
import { nameOf, packageOf, parseUrn } from "../../model/urn";
import type { Properties } from "../../model/values";
import type { PluginSpec } from "./locate";

const { ADD_REPLACE, DELETE_REPLACE, UPDATE_REPLACE } = protocol.PropertyDiff.Kind;
const { DIFF_UNKNOWN, DIFF_SOME } = protocol.DiffResponse.DiffChanges;

const struct = (properties: Properties): Struct => Struct.fromJavaScript(properties as Record<string, JavaScriptValue>);

export const propertiesOf = (value: Struct | undefined): Properties => value?.toJavaScript() ?? {};

/** `__internal` is the engine's own. */
export function withoutInternal(inputs: Properties): Properties {
  return Object.fromEntries(Object.entries(inputs).filter(([key]) => key !== "__internal"));
}

export function handshake(engine: string, program: string): protocol.ProviderHandshakeRequest {
  return new protocol.ProviderHandshakeRequest()
    .setEngineAddress(engine)
    .setRootDirectory(path.dirname(program))
    .setProgramDirectory(path.dirname(program))
    .setConfigureWithUrn(true);
}

export function parameterize(parameter: NonNullable<PluginSpec["parameter"]>): protocol.ParameterizeRequest {
  const { name, version, value } = parameter;
  return new protocol.ParameterizeRequest().setValue(
    new protocol.ParameterizeRequest.ParametersValue()
      .setName(name)
      .setVersion(version)
      .setValue(Buffer.from(value, "base64")),
  );
}

export function configure({ urn, type, inputs }: ProviderConfig): protocol.ConfigureRequest {
  const args = withoutInternal(inputs);
  const request = new protocol.ConfigureRequest()
    .setUrn(urn)
    .setName(nameOf(urn))
    .setType(type)
    // The engine always sends an ID, and a policy is not shown the real one.
    .setId("holdfast")
    .setArgs(struct(args))
    .setAcceptsecrets(true)
    .setSendsOldInputs(true)
    .setSendsOldInputsToDelete(true);
  for (const [key, value] of Object.entries(args)) {
    const text = typeof value === "string" ? value : JSON.stringify(value);
    if (key !== "version") request.getVariablesMap().set(`${packageOf(type)}:config:${key}`, text);
  }
  return request;
}

export function diff(request: DiffQuestion, acceptsSecrets = false): protocol.DiffRequest {
  const { inputs = [], outputs = [] } = (acceptsSecrets && request.secrets) || {};
  return new protocol.DiffRequest()
    .setId(request.id)
    .setUrn(request.urn)
    .setName(nameOf(request.urn))
    .setType(parseUrn(request.urn)?.type ?? "")
    .setOldInputs(struct(withSecrets(request.oldInputs, inputs)))
    .setOlds(struct(withSecrets(request.oldOutputs, outputs)))
    .setNews(struct(withSecrets(request.newInputs, inputs)))
    .setIgnorechangesList([...request.ignoreChanges]);
}

export function readDiff(reply: protocol.DiffResponse): ProviderDiff {
  const detailed = reply.getHasdetaileddiff() ? [...reply.getDetaileddiffMap().entries()] : [];
  const replacing = detailed.filter(([, each]) =>
    [ADD_REPLACE, DELETE_REPLACE, UPDATE_REPLACE].includes(each.getKind()),
  );
  return {
    changes: reply.getChanges() === DIFF_UNKNOWN ? undefined : reply.getChanges() === DIFF_SOME,
    changed: [...detailed.map(([key]) => key), ...reply.getDiffsList()],
    replaces: [...replacing.map(([key]) => key), ...reply.getReplacesList()],
    deleteFirst: reply.getDeletebeforereplace(),
  };
}

export function invoke(token: string, args: Properties): protocol.InvokeRequest {
  return new protocol.InvokeRequest().setTok(token).setArgs(struct(args));
}

export function check(urn: string, inputs: Properties): protocol.CheckRequest {
  const given = Object.fromEntries(Object.entries(inputs).filter(([, value]) => value !== undefined));
  return new protocol.CheckRequest().setUrn(urn).setOlds(struct({})).setNews(struct(given));
}
