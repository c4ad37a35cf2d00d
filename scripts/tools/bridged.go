// A small provider on the real Terraform bridge, as most clouds' providers are. It keeps nothing outside Pulumi's state.
package main

import (
	"context"

	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfbridge"
	shim "github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfshim/sdk-v2"
)

const version = "1.0.0"

func nothing(context.Context, *schema.ResourceData, any) diag.Diagnostics { return nil }

func create(_ context.Context, data *schema.ResourceData, _ any) diag.Diagnostics {
	data.SetId(data.Get("name").(string) + "/" + data.Get("zone").(string))
	return nil
}

func main() {
	disk := &schema.Resource{
		Schema: map[string]*schema.Schema{
			"name":     {Type: schema.TypeString, Required: true, ForceNew: true},
			"zone":     {Type: schema.TypeString, Required: true, ForceNew: true},
			"key":      {Type: schema.TypeString, Optional: true, ForceNew: true, Sensitive: true},
			"password": {Type: schema.TypeString, Optional: true, Sensitive: true},
			"size":     {Type: schema.TypeInt, Optional: true, Default: 1},
		},
		CreateContext: create,
		ReadContext:   nothing,
		UpdateContext: nothing,
		DeleteContext: nothing,
	}
	info := tfbridge.ProviderInfo{
		P:       shim.NewProvider(&schema.Provider{ResourcesMap: map[string]*schema.Resource{"bridged_disk": disk}}),
		Name:    "bridged",
		Version: version,
		Resources: map[string]*tfbridge.ResourceInfo{
			"bridged_disk": {
				Tok:    "bridged:index/disk:Disk",
				Fields: map[string]*tfbridge.SchemaInfo{"name": tfbridge.AutoName("name", 63, "-")},
			},
		},
	}
	tfbridge.Main("bridged", version, info, []byte(`{"name":"bridged"}`))
}
