// The makers' own downloads, each with a checksum for every platform that one is pinned for.
// The checksums come from pulumi/homebrew-tap, Kubernetes' changelog, envtest's list of releases, nodenv/node-build, docker-library/golang
// and cashapp/hermit-packages. That of Pulumi 3.277.0 comes from public Dockerfiles and CI scripts, which agree.
// An archive loses `strip` leading folders and is unpacked `into` a folder of the tool's; `file` is for a download that is no archive.

const pulumi = (version, checksums) => ({
  url: (platform) =>
    `https://github.com/pulumi/pulumi/releases/download/v${version}/pulumi-v${version}-${platform}.tar.gz`,
  strip: 1,
  into: "bin",
  checksums,
});
const node = (version, checksums) => ({
  url: (platform) => `https://nodejs.org/dist/v${version}/node-v${version}-${platform}.tar.gz`,
  strip: 1,
  checksums,
});
const asInGo = (platform) => platform.replace("x64", "amd64");
const asInConda = (platform) => platform.replace("darwin", "osx").replace("x64", "64");

/** By the name of the tool's folder, so that a new version cannot keep an old checksum. */
const RELEASES = {
  "pulumi-3.277.0": [
    pulumi("3.277.0", {
      "linux-x64": "1e38f0fb69a14a326cf3acfaf975770e8de5d0771042f26292f0013d237b8393",
      "linux-arm64": "b9c2708bd13ffdcba79f555a0532893a9b5a44efca8e225d171b8f7b605b16ce",
    }),
  ],
  "pulumi-3.180.0": [
    pulumi("3.180.0", {
      "linux-x64": "a2792e08619b79fe05d6392905c4e2257399cbc574b2ab2bb0d6a59112118e8c",
      "linux-arm64": "9fd3b4ed2f90950338d5889106645b5c0a75fc029492f8708084cfa3afbde58a",
      "darwin-x64": "47b8dbd29d17cd99f767b1b8e74f624e6f5579e0edb41754c90378ed916f2872",
      "darwin-arm64": "c655dc10a37ed56f42c73c5a1cc4f8706a29bfa8587cac0bf6534cec3c7c9a18",
    }),
  ],
  // Kubernetes releases its servers for Linux only, and without etcd.
  "kubernetes-1.34.3": [
    {
      url: (platform) => `https://dl.k8s.io/v1.34.3/kubernetes-server-${asInGo(platform)}.tar.gz`,
      members: ["kube-apiserver", "kube-controller-manager", "kubectl"].map((name) => `kubernetes/server/bin/${name}`),
      strip: 3,
      into: "bin",
      checksums: {
        "linux-x64":
          "6dacc62cf3def4873c680bd308fa88eb0ee857e4ca4e19723921172f7e6d4f7f774ea7742d59fa051807856896affb4fe86e55fc2612e2c3f729e5e10cde3200",
        "linux-arm64":
          "788e89509219b22e08ec436bc4ba39ccf47237b78253bdb26b1d2287c22d2edabacb8f2102d657fd259e3c7d2d2b671ba33ca60383beabd480873bcc30773d7b",
      },
    },
    {
      url: (platform) =>
        `https://github.com/kubernetes-sigs/controller-tools/releases/download/envtest-v1.34.1/envtest-v1.34.1-${asInGo(platform)}.tar.gz`,
      members: ["controller-tools/envtest/etcd"],
      strip: 2,
      into: "bin",
      checksums: {
        "linux-x64":
          "c5e7c237ae18a8c65d0df1214b864ecd19aa9ff4f1383dbd477c202546d778c0f74efe15750ec38f57d8de26ba17cd62f404446cdd3c975399a5d4589de35cdd",
        "linux-arm64":
          "bf13d2456183e66d084e28e1c9eed6a408fb77a06d8d1fd0461a7d9bc0c90b63d29ea67870b28f80d1f992acb026007d6f43987753c859c81d6a78bc1ca2c903",
      },
    },
  ],
  "node-20": [
    node("20.19.5", {
      "linux-x64": "4eba5fbe1fb10753bc06e42f001a91c5cec16798b7764a3e9257adc59af47fe1",
      "linux-arm64": "a08b513de673853ca16395ec461a104a99bf0e941ebb7baedb98b30cd221d8cc",
      "darwin-x64": "f9cff058f2766d4d0631dc69b5f7f27664b3a42ff186e25ac7e1ac269af7e696",
      "darwin-arm64": "cfed7503d8d99fbcf2f52e408ec52f616058eb0867b34dbc3437259993ef5cba",
    }),
  ],
  "node-22": [
    node("22.20.0", {
      "linux-x64": "eeaccb0378b79406f2208e8b37a62479c70595e20be6b659125eb77dd1ab2a29",
      "linux-arm64": "4181609e03dcb9880e7e5bf956061ecc0503c77a480c6631d868cb1f65a2c7dd",
      "darwin-x64": "00df9c5df3e4ec6848c26b70fb47bf96492f342f4bed6b17f12d99b3a45eeecc",
      "darwin-arm64": "cc04a76a09f79290194c0646f48fec40354d88969bec467789a5d55dd097f949",
    }),
  ],
  "go-1.26": [
    {
      url: (platform) => `https://dl.google.com/go/go1.26.7.${asInGo(platform)}.tar.gz`,
      strip: 1,
      checksums: {
        "linux-x64": "ffb5f8de10c62550dfddab66b36b57030721e0a44a3218e9e1181d7b59f121ca",
        "linux-arm64": "5a4ec883379d51ee9ce1040d5e87f8d35e20387574dd8c947feb01eabc3c1b37",
        "darwin-x64": "92e8b34bff3c89ab16404c595669ac8cb004cc2f676dcbd1f5b87a6b8def3b47",
        "darwin-arm64": "020a1e8224811be75163e920bc77e0926a1390a6aeea19bdcf23f74b9d749f6d",
      },
    },
  ],
  "micromamba-2.9.0": [
    {
      url: (platform) =>
        `https://github.com/mamba-org/micromamba-releases/releases/download/2.9.0-0/micromamba-${asInConda(platform)}`,
      file: "micromamba",
      into: "bin",
      checksums: {
        "linux-x64": "366cd9cd8be14df1ab8ed50352a82111082a36686b2d389fdb79a92c3fafb3e3",
        "darwin-x64": "1e71054bb3ac9a076e21f7ec48acfef536f9b3f1408f371a942784bf5ef83d8a",
        "darwin-arm64": "ec2a072f028e1a7cf20f3e2e74d5a8127cf5a5f27636375b5359811565f4e5be",
      },
    },
  ],
};

module.exports = { RELEASES };
