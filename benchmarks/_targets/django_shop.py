"""A stock Django REST Framework service in one file: `python django_shop.py DATABASE PORT`."""

import secrets
import sys
from types import ModuleType

import django
from django.conf import settings

TOKENS = {"ann": "benchmark-token-4417", "bob": "benchmark-token-4418"}

sys.modules["shop"] = ModuleType("shop")
sys.modules["shop"].__path__ = ["."]
settings.configure(
    SECRET_KEY="benchmark",
    ALLOWED_HOSTS=["127.0.0.1"],
    ROOT_URLCONF=__name__,
    DEFAULT_AUTO_FIELD="django.db.models.AutoField",
    DATABASES={
        "default": {
            "ENGINE": "django.db.backends.sqlite3",
            "NAME": sys.argv[1],
            "CONN_MAX_AGE": None,
            "OPTIONS": {"init_command": "PRAGMA synchronous=OFF", "transaction_mode": "IMMEDIATE"},
        }
    },
    INSTALLED_APPS=[
        "django.contrib.contenttypes",
        "django.contrib.auth",
        "rest_framework",
        "rest_framework.authtoken",
        "django_filters",
        "drf_spectacular",
        "shop",
    ],
    REST_FRAMEWORK={
        "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
        "DEFAULT_AUTHENTICATION_CLASSES": ["rest_framework.authentication.TokenAuthentication"],
        "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
        "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
        "DEFAULT_PAGINATION_CLASS": "rest_framework.pagination.PageNumberPagination",
        "DEFAULT_FILTER_BACKENDS": ["django_filters.rest_framework.DjangoFilterBackend"],
        "PAGE_SIZE": 5,
    },
    SPECTACULAR_SETTINGS={"SERVE_INCLUDE_SCHEMA": False, "COMPONENT_SPLIT_REQUEST": True},
    LOGGING_CONFIG=None,
)
django.setup()


def build() -> tuple[list, object]:
    from django.contrib.auth.models import User
    from django.db import models
    from django.urls import path
    from drf_spectacular.views import SpectacularAPIView
    from rest_framework import generics, mixins, routers, serializers, viewsets
    from rest_framework.authtoken.models import Token

    def model(title, **fields):
        return type(title, (models.Model,), {"__module__": "shop.models", **fields})

    def serializer(of, fields="__all__", **extra):
        meta = type("Meta", (), {"model": of, "fields": fields, "extra_kwargs": extra})
        return type(f"{of.__name__}Serializer", (serializers.ModelSerializer,), {"Meta": meta})

    def views(of, bases=(viewsets.ModelViewSet,), **more):
        members = {"queryset": of.objects.order_by("pk"), "serializer_class": serializer(of)}
        return type(f"{of.__name__}Views", bases, members | more)

    Category = model("Category", slug=models.SlugField(primary_key=True, max_length=30))
    Product = model(
        "Product",
        name=models.CharField(max_length=40, unique=True),
        price=models.DecimalField(max_digits=8, decimal_places=2),
        in_stock=models.BooleanField(default=True),
        category=models.ForeignKey(Category, models.CASCADE),
    )
    Warehouse = model("Warehouse", city=models.CharField(max_length=30))
    Key = model(
        "Key",
        label=models.CharField(max_length=20),
        secret=models.CharField(max_length=40, default=secrets.token_hex, editable=False),
        owner=models.ForeignKey(User, models.CASCADE, editable=False),
    )
    users = serializer(User, ("id", "username", "email", "password"), password={"write_only": True})

    class Me(generics.RetrieveUpdateAPIView):
        serializer_class = users

        def get_object(self):
            return self.request.user

    updating = (mixins.UpdateModelMixin, viewsets.ReadOnlyModelViewSet)
    own_keys = {
        "get_queryset": lambda self: Key.objects.filter(owner=self.request.user).order_by("pk"),
        "perform_create": lambda self, made: made.save(owner=self.request.user),
    }
    router = routers.SimpleRouter()
    router.register("categories", views(Category))
    router.register("products", views(Product, filterset_fields=["in_stock"]))
    router.register("warehouses", views(Warehouse, updating))
    router.register("keys", views(Key, **own_keys))
    router.register("users", views(User, updating, serializer_class=users))

    def seed():
        from django.core.management import call_command
        from django.db import connection

        call_command("migrate", verbosity=0)
        with connection.schema_editor() as editor:
            for each in (Category, Product, Warehouse, Key):
                editor.create_model(each)
        for name, token in TOKENS.items():
            user = User.objects.create_user(name, f"seeded-{name}@example.com", "seeded-password")
            Token.objects.create(user=user, key=token)
            Key.objects.create(label="a", secret="seeded-key-7731", owner=user)
        for slug in ("a", "0", "seeded-kitchen"):  # the first two are what a sweep would send
            Product.objects.create(
                name=f"Seeded-Teapot {slug}", price=1, category=Category.objects.create(slug=slug)
            )
        Warehouse.objects.create(city="Seeded-Teapot town")

    own = [path("me/", Me.as_view()), path("schema/", SpectacularAPIView.as_view())]
    return [*own, *router.urls], seed


urlpatterns, seed = build()

if __name__ == "__main__":
    import waitress
    from django.core.wsgi import get_wsgi_application

    seed()
    waitress.serve(get_wsgi_application(), listen=f"127.0.0.1:{sys.argv[2]}")
