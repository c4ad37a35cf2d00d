// A stand-in for Pulumi's Node language host, which comes only in Pulumi's release archives. It does the two things that concern
// a policy pack: it installs the pack's dependencies, and it starts the pack as its own child, behind the same proxy as the real
// host. It cannot run a program.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"

	"github.com/pulumi/pulumi/sdk/v3"
	"github.com/pulumi/pulumi/sdk/v3/go/common/util/rpcutil"
	rpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/types/known/emptypb"
)

type host struct {
	rpc.UnimplementedLanguageRuntimeServer
}

func (host) GetPluginInfo(context.Context, *emptypb.Empty) (*rpc.PluginInfo, error) {
	return &rpc.PluginInfo{}, nil
}

func (host) InstallDependencies(request *rpc.InstallDependenciesRequest, stream rpc.LanguageRuntime_InstallDependenciesServer) error {
	closer, stdout, stderr, err := rpcutil.MakeInstallDependenciesStreams(stream, false)
	if err != nil {
		return err
	}
	defer closer.Close()
	npm := exec.CommandContext(stream.Context(), "npm", "install", "--loglevel=error")
	if request.Info.Options.AsMap()["production"] == true {
		npm.Args = append(npm.Args, "--production")
	}
	npm.Dir, npm.Stdout, npm.Stderr = request.Info.ProgramDirectory, stdout, stderr
	return npm.Run()
}

func (host) RunPlugin(request *rpc.RunPluginRequest, stream rpc.LanguageRuntime_RunPluginServer) error {
	ctx, folder := stream.Context(), request.Info.ProgramDirectory
	runner, err := findRunner(folder)
	if err != nil {
		return err
	}
	closer, stdout, stderr, err := rpcutil.MakeRunPluginStreams(stream, false)
	if err != nil {
		return err
	}
	defer closer.Close()

	// The pack reads its stack from the environment, and the engine tells it only by a call, so the proxy answers until then.
	proxy, stdout, err := sdk.NewPolicyProxy(ctx, stdout)
	if err != nil {
		return err
	}
	stack, err := proxy.AwaitConfiguration(ctx)
	if err != nil {
		return err
	}
	pack := exec.CommandContext(ctx, "node", append(append([]string{runner}, request.Args...), folder)...)
	pack.Dir, pack.Env, pack.Stdout, pack.Stderr = folder, append(request.Env, identityOf(stack)...), stdout, stderr
	if err := pack.Start(); err != nil {
		proxy.Abort(err)
		return err
	}
	err = proxy.Attach(ctx, pack)
	if exit := (*exec.ExitError)(nil); errors.As(err, &exit) {
		return stream.Send(&rpc.RunPluginResponse{Output: &rpc.RunPluginResponse_Exitcode{Exitcode: int32(exit.ExitCode())}})
	}
	return err
}

func findRunner(pack string) (string, error) {
	for folder := pack; ; folder = filepath.Dir(folder) {
		runner := filepath.Join(folder, "node_modules/@pulumi/pulumi/cmd/run-policy-pack")
		if _, err := os.Stat(runner); err == nil {
			return runner, nil
		}
		if folder == filepath.Dir(folder) {
			return "", fmt.Errorf("@pulumi/pulumi is not installed for %s", pack)
		}
	}
}

func identityOf(stack *rpc.AnalyzerStackConfigureRequest) (env []string) {
	if stack == nil {
		return nil
	}
	var config []byte
	if stack.Config != nil {
		config, _ = json.Marshal(stack.Config)
	}
	for name, value := range map[string]string{
		"PULUMI_NODEJS_ORGANIZATION": stack.Organization,
		"PULUMI_NODEJS_PROJECT":      stack.Project,
		"PULUMI_NODEJS_STACK":        stack.Stack,
		"PULUMI_NODEJS_DRY_RUN":      strconv.FormatBool(stack.DryRun),
		"PULUMI_CONFIG":              string(config),
	} {
		if value != "" {
			env = append(env, name+"="+value)
		}
	}
	return env
}

func main() {
	// The engine holds standard input open for as long as it lives.
	engineGone := make(chan bool)
	go func() {
		io.Copy(io.Discard, os.Stdin)
		close(engineGone)
	}()
	server, err := rpcutil.ServeWithOptions(rpcutil.ServeOptions{
		Cancel: engineGone,
		Init: func(server *grpc.Server) error {
			rpc.RegisterLanguageRuntimeServer(server, host{})
			return nil
		},
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(server.Port)
	<-server.Done
}
