import { Server, ServerCredentials, type sendUnaryData } from "@grpc/grpc-js";
import { EngineService } from "@pulumi/pulumi/proto/engine_grpc_pb";
import { CannotJudge } from "../../model/errors";

export interface EngineStandIn {
  readonly address: string;
  close(): void;
}

/** A plugin must be given an engine to log to. This one drops every line, since a line can hold a secret. */
export function serveEngine(): Promise<EngineStandIn> {
  const server = new Server();
  const log = {
    ...EngineService.log,
    requestDeserialize: (): object => ({}),
    responseSerialize: (): Buffer => Buffer.alloc(0),
  };
  server.addService({ log }, { log: (_: unknown, reply: sendUnaryData<object>) => reply(null, {}) });
  return new Promise((resolve, reject) => {
    server.bindAsync("127.0.0.1:0", ServerCredentials.createInsecure(), (error, port) => {
      if (error) reject(new CannotJudge("Holdfast could not listen on a local port for its plugin"));
      else resolve({ address: `127.0.0.1:${port}`, close: () => server.forceShutdown() });
    });
  });
}
