<script setup lang="ts">
/** The doctor's settings for the base folder. Each change is saved at once. */
import { computed, ref } from 'vue'
import { api, body, type Schemas } from '@/api/client'
import { useRequest } from '@/api/useRequest'
import PendingState from '@/components/PendingState.vue'
import ModalDialog from '@/components/ModalDialog.vue'
import { ruleTitle } from '@/lib/findings'
import { toggled } from '@/lib/names'
import { useNotebook } from '@/state/notebook'
import { useTags } from '@/state/tags'

const emit = defineEmits<{ close: [] }>()
const [notebook, tags] = [useNotebook(), useTags()]
const failure = ref<string>()
const { data, error } = useRequest(
  () => [notebook.revision],
  () => [],
  (_, signal) => body(api.GET('/api/doctor/settings', { signal })),
)

const choices = computed(() => {
  const { rules, tags, golden } = data.value!
  const limits = rules.flatMap(({ name, limits }) =>
    limits
      .filter((one) => one.value !== one.default)
      .map((one) => [`${name}.${one.name}`, one.value]),
  )
  const off = rules.filter(({ is_on }) => !is_on).map(({ name }) => name)
  return { off, limits: Object.fromEntries(limits), tags, golden }
})

async function save(changed: Schemas['DoctorChoices']) {
  try {
    data.value = await body(api.POST('/api/doctor/save', { body: changed }))
    failure.value = undefined
  } catch (refusal) {
    failure.value = (refusal as Error).message
  }
}
const change = (part: Schemas['DoctorChoices']) => save({ ...choices.value, ...part })

/** An empty field takes its entry out. */
function withEntry<T>(
  entries: Record<string, T>,
  name: string,
  event: Event,
  read: (text: string) => T,
) {
  const { value } = event.target as HTMLInputElement
  const others = Object.entries(entries).filter(([other]) => other !== name)
  return Object.fromEntries(value ? [...others, [name, read(value)]] : others)
}
</script>

<template>
  <ModalDialog :title="$t('doctor.settings')" sheet @close="emit('close')">
    <PendingState v-if="error || !data" :error />
    <fieldset v-else class="stack" :disabled="notebook.isReadOnly">
      <p v-if="failure" class="error" role="alert">{{ failure }}</p>
      <h3>{{ $t('doctor.tags') }}</h3>
      <div class="pairs">
        <template v-for="role in data.roles" :key="role">
          <label :for="`role-${role}`" class="muted">{{ $t(`roles.${role}`) }}</label>
          <input
            :id="`role-${role}`"
            class="field"
            list="scalar-tags"
            :value="data.tags[role]"
            :placeholder="$t('doctor.byName')"
            @change="change({ tags: withEntry(choices.tags, role, $event, String) })"
          />
        </template>
        <template v-if="data.dump_names.length > 1">
          <label for="golden-dump" class="muted">{{ $t('doctor.golden') }}</label>
          <select
            id="golden-dump"
            class="field"
            :value="data.golden"
            @change="change({ golden: ($event.target as HTMLSelectElement).value })"
          >
            <option value="">{{ $t('doctor.goldenBeside') }}</option>
            <option v-for="name in data.dump_names" :key="name">{{ name }}</option>
          </select>
        </template>
      </div>
      <datalist id="scalar-tags">
        <option v-for="tag in tags.of('scalar').slice(0, 1000)" :key="tag" :value="tag" />
      </datalist>
      <h3 class="row">
        <span class="grow">{{ $t('doctor.rules') }}</span>
        <button class="link" @click="save({})">{{ $t('doctor.reset') }}</button>
      </h3>
      <div
        v-for="rule in data.rules"
        :key="rule.name"
        class="rule"
        role="group"
        :aria-label="rule.name"
      >
        <label class="row">
          <input
            type="checkbox"
            :checked="rule.is_on"
            @change="change({ off: toggled(choices.off, rule.name) })"
          />
          {{ ruleTitle(rule.name) }}<code class="muted">{{ rule.name }}</code>
        </label>
        <template v-if="rule.is_on && rule.limits.length">
          <p lang="en" class="muted">{{ rule.about.replaceAll('`', '') }}</p>
          <p class="row">
            <label v-for="limit in rule.limits" :key="limit.name" class="row">
              <code>{{ limit.name }}</code>
              <input
                class="field"
                type="number"
                step="any"
                :value="limit.value"
                :placeholder="String(limit.default)"
                @change="
                  change({
                    limits: withEntry(choices.limits, `${rule.name}.${limit.name}`, $event, Number),
                  })
                "
              />
            </label>
          </p>
        </template>
      </div>
    </fieldset>
  </ModalDialog>
</template>

<style scoped>
fieldset {
  min-width: 0;
  margin: 0;
  padding: 0;
  border: 0;
}
.pairs {
  align-items: center;
  margin-bottom: 10px;
}
.rule > p {
  margin: 3px 0 0 21px;
}
.rule .field {
  width: 84px;
}
h3 .link {
  font-weight: 400;
}
.error {
  position: sticky;
  top: -16px;
  padding: 6px 0;
  background: var(--surface);
}
</style>
