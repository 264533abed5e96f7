# Teaches Argo CD the health of a GpuJob:
#   kubectl patch configmap argocd-cm -n argocd --patch-file argocd-cm.yaml
data:
  resource.customizations.health.kernelfit.io_GpuJob: |
    local status = obj.status or {}
    local conditions = {}
    for _, condition in ipairs(status.conditions or {}) do
      conditions[condition.type] = condition
    end
    if status.phase == "Succeeded" then
      return {status = "Healthy", message = "Complete"}
    elseif status.phase == "Failed" then
      return {status = "Degraded", message = (conditions.Failed or {}).message}
    elseif status.phase == "Suspended" then
      return {status = "Suspended", message = "Suspended"}
    end
    -- Each of these is tried again, and may mend by itself.
    for _, name in ipairs({"Scanned", "JobCreated", "Placeable"}) do
      if conditions[name] and conditions[name].status == "False" then
        return {status = "Progressing", message = conditions[name].message}
      end
    end
    return {status = "Progressing", message = status.phase or "Waiting for the operator"}
