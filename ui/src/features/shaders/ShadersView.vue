<script setup lang="ts">
import { computed } from 'vue'
import { RouterLink, useRouter } from 'vue-router'
import ChoiceButton from '@/components/ChoiceButton.vue'
import CodeBlock from '@/components/CodeBlock.vue'
import EmptyState from '@/components/EmptyState.vue'
import FindingList from '@/components/FindingList.vue'
import ImportNotes from '@/components/ImportNotes.vue'
import PanelPage from '@/components/PanelPage.vue'
import LocalTable from '@/components/tables/LocalTable.vue'
import { formatCount } from '@/lib/format'
import { useServer } from '@/state/server'
import { useCapture } from './requests'
import { useShaderSettings } from './settings'
import ShaderDetails from './ShaderDetails.vue'
import { partnerOf, shaderColumns, shaderRows } from './tables'

const EXAMPLE = 'mindinsight vulkan run -o runs/cube -- vkcube --c 100'

const [server, settings, router] = [useServer(), useShaderSettings(), useRouter()]
const names = computed(() => server.names.filter((run) => server.runs.get(run)?.has_shaders))
const run = computed({
  get: () => names.value.find((one) => one === settings.capture) ?? names.value[0],
  set: (capture) => void router.push(settings.to({ capture })),
})
const others = computed(() => names.value.filter((one) => one !== run.value))
const baselineRun = computed(() => others.value.find((one) => one === settings.baseline))
const { data: capture, error } = useCapture(() => run.value)
const { data: baseline, error: baselineError } = useCapture(() => baselineRun.value)

const shaders = computed(() => capture.value?.shaders ?? [])
const shader = computed(
  () => shaders.value.find(({ id }) => id === settings.shader) ?? shaders.value.at(0),
)
const partner = computed(() => shader.value && partnerOf(shader.value, baseline.value?.shaders))
const devices = computed(() => new Map(capture.value?.devices.map((one) => [one.name, one])))
</script>

<template>
  <EmptyState v-if="!names.length" :title="$t('shaders.none')">
    <CodeBlock class="example" :code="EXAMPLE" />
  </EmptyState>
  <template v-else>
    <div class="toolbar row">
      <ChoiceButton v-model="run" :options="names" :label="$t('shaders.capture')" />
      <label v-if="others.length" class="row muted">
        {{ $t('shaders.baseline') }}
        <select v-model="settings.baseline" class="field">
          <option value="">–</option>
          <option v-for="name in others" :key="name">{{ name }}</option>
        </select>
      </label>
      <template v-if="capture">
        <span class="muted figure" :title="capture.command.join(' ')">
          {{ $t('shaders.extent', [formatCount(capture.calls), formatCount(capture.frames)]) }}
        </span>
        <span v-for="[name, one] in devices" :key="name" class="chip">
          {{ name }} · {{ $t('shaders.lanes', [one.subgroup_size]) }}
        </span>
        <span
          v-if="capture.devices.some((one) => one.is_software)"
          class="chip warning"
          :title="$t('shaders.softwareHelp')"
        >
          {{ $t('shaders.software') }}
        </span>
        <span v-if="capture.status === null" class="chip accent">{{ $t('shaders.running') }}</span>
        <span v-else-if="capture.status" class="chip danger">
          {{ $t('shaders.status', [capture.status]) }}
        </span>
      </template>
      <span class="grow" />
      <ImportNotes :diagnostics="capture?.diagnostics" />
    </div>
    <EmptyState v-if="capture && !shader" :title="$t('shaders.noShader')">
      <p v-for="({ message }, at) in capture.diagnostics" :key="at" lang="en">{{ message }}</p>
    </EmptyState>
    <PanelPage v-else :is-loading="!capture" :error>
      <p v-if="baselineRun && baselineError" class="error" role="alert">{{ baselineError }}</p>
      <FindingList
        v-if="capture?.findings.length"
        :findings="capture.findings"
        :aria-label="$t('shaders.findings')"
      />
      <LocalTable
        class="ranking"
        :title="$t('shaders.ranked')"
        :columns="shaderColumns()"
        :rows="shaderRows(shaders, baseline?.shaders)"
        sortable
      >
        <template #first="{ row }">
          <RouterLink
            class="link"
            :class="{ chosen: row.id === shader?.id }"
            :to="settings.to({ shader: row.id })"
          >
            {{ row.name }}
          </RouterLink>
        </template>
      </LocalTable>
      <ShaderDetails
        v-if="shader"
        :own="{ run, shader: shader.id }"
        :other="baselineRun && partner ? { run: baselineRun, shader: partner.id } : undefined"
      />
    </PanelPage>
  </template>
</template>

<style scoped>
.example,
select {
  color: var(--text);
  text-align: left;
}
.ranking {
  max-height: 250px;
}
.ranking :deep(td.text:first-child) {
  width: 20%;
}
.chosen {
  color: var(--text);
  font-weight: 600;
}
</style>
