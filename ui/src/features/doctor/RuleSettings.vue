<script setup lang="ts">
/** The doctor's settings for the base folder. Each change is saved at once. */
import { storeToRefs } from 'pinia'
import PendingState from '@/components/PendingState.vue'
import ModalDialog from '@/components/ModalDialog.vue'
import { ruleTitle } from '@/lib/findings'
import { useDoctorSettings } from '@/state/doctorSettings'
import { useNotebook } from '@/state/notebook'
import { useTags } from '@/state/tags'

const emit = defineEmits<{ close: [] }>()
const [notebook, tags, settings] = [useNotebook(), useTags(), useDoctorSettings()]
const { data, error } = storeToRefs(settings)

const fieldOf = (event: Event) => event.target as HTMLInputElement

/** An empty field takes its entry out. */
function setEntry(part: 'tags' | 'limits', name: string, event: Event) {
  const { value } = fieldOf(event)
  if (!value) return settings.setEntry(part, name)
  return settings.setEntry(part, name, part === 'limits' ? Number(value) : value)
}
</script>

<template>
  <ModalDialog :title="$t('doctor.settings')" sheet @close="emit('close')">
    <PendingState v-if="error || !data" :error />
    <fieldset v-else class="stack" :disabled="notebook.isReadOnly">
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
            @change="setEntry('tags', role, $event)"
          />
        </template>
        <template v-if="data.dump_names.length > 1">
          <label for="golden-dump" class="muted">{{ $t('doctor.golden') }}</label>
          <select
            id="golden-dump"
            class="field"
            :value="data.golden"
            @change="settings.setGolden(fieldOf($event).value)"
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
        <button class="link" @click="settings.reset">{{ $t('doctor.reset') }}</button>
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
            @change="settings.switchRule(rule.name, fieldOf($event).checked)"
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
                @change="setEntry('limits', `${rule.name}.${limit.name}`, $event)"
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
</style>
